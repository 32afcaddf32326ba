package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/internal/postgres"
)

// Restored describes a ledger that has been restored, and is paused.
type Restored struct {
	Manifest
	Holds []Hold // what held money at the backup
	// RemovedKeys are the ids of the API keys that could have ended the pause.
	RemovedKeys []string
}

// OpenSince is the time from which payments need reconciling: the oldest hold's, or else the backup's.
func (r *Restored) OpenSince() time.Time {
	since := r.TakenAt
	for _, hold := range r.Holds {
		if hold.Oldest.Before(since) {
			since = hold.Oldest
		}
	}
	return since
}

// A restoration is one run of [Restore].
type restoration struct {
	Restored
	archive *archive
	to      Place
	moved   bool
}

// Restore fills an empty data folder, and an empty database if there is a URL, from a backup.
// If it fails, it leaves both empty.
//
// With moved, the caller vouches that the service stopped before the backup and has
// not run since. Nothing is then forgotten, and payments under way stay as they are.
func Restore(ctx context.Context, path string, to Place, moved bool) (*Restored, error) {
	if err := refuseUsedFolder(to.DataDir); err != nil {
		return nil, err
	}
	a, err := openArchive(ctx, path)
	if err != nil {
		return nil, err
	}
	defer a.Close()
	if moved && a.Running {
		return nil, errors.New("the service was running during this backup, which may lack its last payments: stop it and take another, or leave out --moved")
	}
	r := &restoration{Restored: Restored{Manifest: a.Manifest}, archive: a, to: to, moved: moved}
	return &r.Restored, r.run(ctx)
}

func (r *restoration) run(ctx context.Context) error {
	unlock, err := postgres.LockDir(r.to.DataDir)
	if err != nil {
		return err
	}
	defer func() { _ = unlock() }()                        // the lock ends with the process anyway
	if err := refuseUsedFolder(r.to.DataDir); err != nil { // again, now that nobody else can use it
		return err
	}
	err = r.to.withDatabase(ctx, func(pool *pgxpool.Pool) error {
		return whileUnfinished(ctx, pool, func() error { return r.fill(ctx, pool) })
	})
	if err != nil {
		return errors.Join(err, r.emptyFolder())
	}
	return nil
}

func (r *restoration) fill(ctx context.Context, pool *pgxpool.Pool) error {
	if err := r.archive.load(ctx, pool); err != nil {
		return fmt.Errorf("load the ledger: %w", err)
	}
	if err := r.secure(ctx, pool); err != nil {
		return fmt.Errorf("pause the ledger: %w", err)
	}
	for _, name := range r.Keys {
		if err := r.restoreKey(name); err != nil {
			return err
		}
	}
	return nil
}

func (r *restoration) restoreKey(name string) error {
	return r.archive.read(keysFolder+name, func(entry io.Reader) error {
		return createFile(filepath.Join(r.to.DataDir, name), func(file io.Writer) error {
			_, err := io.Copy(file, entry)
			return err
		})
	})
}

func refuseUsedFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if name := entry.Name(); !isFurniture(name) {
			return fmt.Errorf("%s already holds %s, and a restore overwrites nothing: name a new folder with --data-dir", dir, name)
		}
	}
	return err
}

// emptyFolder removes only what a restore makes.
func (r *restoration) emptyFolder() error {
	err := os.RemoveAll(filepath.Join(r.to.DataDir, postgres.ClusterFolder))
	for _, name := range r.Keys {
		err = errors.Join(err, os.RemoveAll(filepath.Join(r.to.DataDir, name)))
	}
	return err
}
