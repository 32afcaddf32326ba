package backup

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/internal/postgres"
)

// A Place is where a service keeps its keys and its ledger.
type Place struct {
	DataDir     string
	DatabaseURL string // "" for the embedded database
	Log         *slog.Logger
}

// withDatabase runs the embedded database for as long as use takes, unless there is a URL. The caller holds the folder's lock.
func (p Place) withDatabase(ctx context.Context, use func(*pgxpool.Pool) error) (err error) {
	if p.DatabaseURL == "" {
		server, startErr := postgres.Start(ctx, p.DataDir, p.Log)
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, server.Stop()) }()
		p.DatabaseURL = server.URL()
	}
	pool, err := postgres.Connect(ctx, p.DatabaseURL)
	if err != nil {
		return err
	}
	defer pool.Close()
	return use(pool)
}

// isFurniture reports whether an empty data folder may have this entry: the lock, or what a new volume comes with.
func isFurniture(name string) bool { return name == postgres.LockFile || name == "lost+found" }

// isKeyName also leaves out the database, and the hidden files in which keys are first written.
func isKeyName(name string) bool {
	return !isFurniture(name) && name != postgres.ClusterFolder && !strings.HasPrefix(name, ".")
}

// keyFiles sorts the data folder into what may be a key, and what is a folder or too large for one.
func (p Place) keyFiles() (keys, others []string, err error) {
	entries, err := os.ReadDir(p.DataDir)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range entries {
		if !isKeyName(entry.Name()) {
			continue
		}
		switch info, err := os.Stat(filepath.Join(p.DataDir, entry.Name())); { // a key may be a link to a mounted secret
		case err != nil:
			return nil, nil, err
		case info.Mode().IsRegular() && info.Size() <= maxSmallEntry:
			keys = append(keys, entry.Name())
		default:
			others = append(others, entry.Name())
		}
	}
	return keys, others, nil
}
