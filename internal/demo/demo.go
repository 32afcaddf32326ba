// Package demo plays shopping against a throwaway service, over real HTTP: a week to read, or a month to browse.
package demo

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"

	"github.com/mandated-ap2/mandated/internal/postgres"
	"github.com/mandated-ap2/mandated/internal/replica"
	"github.com/mandated-ap2/mandated/verifier"
)

// AnyPort is a free port on loopback.
const AnyPort = "127.0.0.1:0"

// Run tells the story on out. It removes the service and its data, also when ctx ends early.
func Run(ctx context.Context, out io.Writer, log *slog.Logger) error {
	return host(ctx, AnyPort, verifier.Config{Log: log}, func(ctx context.Context, url, adminKey string) error { return play(ctx, out, url, adminKey) })
}

func host(ctx context.Context, listen string, service verifier.Config, use func(ctx context.Context, url, adminKey string) error) (err error) {
	dir, err := postgres.TempDataDir()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	return replica.Run(ctx, replica.Config{Listen: listen, DataDir: dir, Service: service}, use)
}
