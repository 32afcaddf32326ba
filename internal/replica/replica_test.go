package replica_test

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mandated-ap2/mandated/internal/postgres"
	"github.com/mandated-ap2/mandated/internal/replica"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// run serves from dir for as long as use takes.
func run(t *testing.T, dir string, use func(admin *client.Client)) {
	r := must(replica.Open(t.Context(), replica.Config{Listen: "127.0.0.1:0", DataDir: dir, Service: verifier.Config{Log: slog.New(slog.DiscardHandler)}}))
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error, 1)
	go func() { served <- r.Serve(ctx) }()
	defer func() {
		stop()
		if err := errors.Join(<-served, r.Close()); err != nil {
			t.Errorf("stop: %v", err)
		}
	}()
	use(must(client.New(client.Config{URL: r.URL, Key: r.AdminKey})))
}

func TestRestartKeepsKeysAndData(t *testing.T) {
	dir, ctx := must(postgres.TempDataDir()), t.Context()
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	var made api.Key
	run(t, dir, func(admin *client.Client) {
		made = must(admin.CreateKey(ctx, api.KeySettings{Role: api.Auditor, Client: "firm"}))
	})
	for _, name := range []string{replica.AdminKeyFile, "signing.jwk", "log.key"} {
		if mode := must(os.Stat(filepath.Join(dir, name))).Mode(); mode != 0o600 {
			t.Errorf("%s has mode %v; want 0600", name, mode)
		}
	}
	firstAdminKey := strings.TrimSpace(string(must(os.ReadFile(filepath.Join(dir, replica.AdminKeyFile)))))

	run(t, dir, func(admin *client.Client) {
		if key, err := admin.WithKey(firstAdminKey).Key(ctx, made.ID); err != nil || key.Client != "firm" {
			t.Errorf("the first admin key read %+v, %v; want the key made before the restart", key, err)
		}
		if n := len(must(admin.SigningKeys(ctx)).Keys); n != 2 {
			t.Errorf("%d signing keys are published; want the first receipt key and log key alone", n)
		}
	})
}
