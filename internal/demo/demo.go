// Package demo plays a week of grocery shopping against a throwaway service, over real HTTP.
package demo

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"

	"github.com/mandated-ap2/mandated/internal/postgres"
	"github.com/mandated-ap2/mandated/internal/replica"
	"github.com/mandated-ap2/mandated/internal/sandbox"
	"github.com/mandated-ap2/mandated/verifier"
)

// Run tells the story on out. It removes the service and its data, also when ctx ends early.
func Run(ctx context.Context, out io.Writer, log *slog.Logger) (err error) {
	dir, err := postgres.TempDataDir()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	config := replica.Config{Listen: "127.0.0.1:0", DataDir: dir, Service: verifier.Config{Log: log}}
	return sandbox.Host(ctx, config, func(ctx context.Context, url, adminKey string) error { return play(ctx, out, url, adminKey) })
}
