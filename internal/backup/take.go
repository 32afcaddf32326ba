package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/internal/postgres"
)

// Taken describes a backup that has been written.
type Taken struct {
	Manifest
	LeftOut []string // entries of the data folder that cannot be keys
}

// Take writes a backup to a new file. The service may be running.
func Take(ctx context.Context, from Place, path string) (*Taken, error) {
	if err := checkBackup(from, path); err != nil {
		return nil, err
	}
	taken := &Taken{Manifest: Manifest{Format: formatVersion}}
	switch unlock, err := postgres.LockDir(from.DataDir); {
	case err == nil:
		defer func() { _ = unlock() }() // the lock ends with the process anyway
	case errors.Is(err, postgres.ErrLocked):
		taken.Running = true
	default:
		return nil, err
	}
	if taken.Running && from.DatabaseURL == "" {
		var err error
		if from.DatabaseURL, err = postgres.RunningURL(from.DataDir); err != nil {
			return nil, err
		}
	}
	return taken, from.withDatabase(ctx, func(pool *pgxpool.Pool) error {
		return createFile(path, func(file io.Writer) error { return taken.write(ctx, file, pool, from) })
	})
}

// checkBackup finds what it can before any work is done, or anything is created.
func checkBackup(from Place, path string) error {
	keys, _, err := from.keyFiles()
	switch {
	case err != nil:
		return fmt.Errorf("read the data folder: %w", err)
	case len(keys) == 0:
		return fmt.Errorf("%s holds no keys: name the service's folder with --data-dir", from.DataDir)
	case from.DatabaseURL == "" && !postgres.Exists(from.DataDir):
		return fmt.Errorf("%s has no embedded database: give the service's --database-url", from.DataDir)
	}
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists, and a backup replaces no file", path)
	}
	destination, err := os.Stat(filepath.Dir(path))
	if err != nil {
		return err
	}
	source, err := os.Stat(from.DataDir)
	if err == nil && os.SameFile(source, destination) {
		return fmt.Errorf("%s is in the data folder, and would be lost with it: choose another place", path)
	}
	return err
}
