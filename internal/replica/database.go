package replica

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/internal/backup"
	"github.com/mandated-ap2/mandated/internal/postgres"
	"github.com/mandated-ap2/mandated/migrations"
)

func (r *Replica) openDatabase(ctx context.Context, config Config) (*pgxpool.Pool, error) {
	url := config.DatabaseURL
	if url == "" {
		server, err := postgres.Start(ctx, config.DataDir, r.log)
		if err != nil {
			return nil, err
		}
		url, r.databaseDied = server.URL(), server.Done()
		r.closers = append(r.closers, server.Stop)
	}
	pool, err := postgres.Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	r.onClose(pool.Close)
	return pool, Migrate(ctx, pool)
}

// Migrate brings a database's schema up to date. It leaves a restore's database alone,
// and looks again for a restore that began meanwhile.
func Migrate(ctx context.Context, pool *pgxpool.Pool) error {
	if err := backup.RefuseUnfinished(ctx, pool); err != nil {
		return err
	}
	if err := migrations.Apply(ctx, pool); err != nil {
		return err
	}
	return backup.RefuseUnfinished(ctx, pool)
}
