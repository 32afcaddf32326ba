package replica

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/internal/postgres"
	"github.com/mandated-ap2/mandated/migrations"
)

const connectTimeout = 5 * time.Second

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
	pool, err := connect(ctx, url)
	if err != nil {
		return nil, err
	}
	r.onClose(pool.Close)
	return pool, migrations.Apply(ctx, pool)
}

func connect(ctx context.Context, url string) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("read --database-url: %w", err)
	}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, connectTimeout)
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		return nil, fmt.Errorf("reach the database: %w", err)
	}
	return pool, nil
}
