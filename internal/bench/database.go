package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/mandated-ap2/mandated/internal/postgres"
)

// A database is the PostgreSQL under test. We write only to schemas of our own.
type database struct {
	url      *url.URL
	dir      string
	embedded *postgres.Server
}

func openDatabase(ctx context.Context, address string) (d *database, err error) {
	d = &database{}
	if d.dir, err = postgres.TempDataDir(); err != nil {
		return nil, err
	}
	if address == "" {
		if d.embedded, err = postgres.Start(ctx, d.dir, slog.New(slog.DiscardHandler)); err != nil {
			return nil, errors.Join(err, d.close())
		}
		address = d.embedded.URL()
	}
	if d.url, err = url.Parse(address); err != nil || !strings.HasPrefix(d.url.Scheme, "postgres") {
		return nil, errors.Join(errors.New("the database must be named by a postgres:// URL"), d.close())
	}
	return d, nil
}

func (d *database) close() (err error) {
	if d.embedded != nil {
		err = d.embedded.Stop()
	}
	return errors.Join(err, os.RemoveAll(d.dir))
}

// A schema is a scratch schema, and a connection and a URL that see nothing else.
type schema struct {
	*pgx.Conn
	name, url string
}

func (d *database) inSchema(ctx context.Context, use func(*schema) error) (err error) {
	s, scoped := &schema{name: "mandated_bench_" + strings.ToLower(rand.Text()[:8])}, *d.url
	query := scoped.Query()
	query.Set("search_path", s.name)
	scoped.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	s.url = scoped.String()
	if s.Conn, err = pgx.Connect(ctx, s.url); err != nil {
		return err
	}
	if _, err := s.Exec(ctx, `CREATE SCHEMA `+s.name); err != nil {
		return errors.Join(err, s.Close(ctx))
	}
	defer func() { err = errors.Join(err, s.drop(context.WithoutCancel(ctx))) }()
	var path string
	if err := s.QueryRow(ctx, `SHOW search_path`).Scan(&path); err != nil || path != s.name {
		return errors.Join(err, fmt.Errorf("the connection has the search_path %q, so it could reach a real ledger: connect without a pooler", path))
	}
	return use(s)
}

// drop takes a new connection, since an interrupt may have ended the first.
func (s *schema) drop(ctx context.Context) error {
	_ = s.Close(ctx)
	conn, err := pgx.Connect(ctx, s.url)
	if err != nil {
		return fmt.Errorf("drop the schema %s: %w", s.name, err)
	}
	_, err = conn.Exec(ctx, `DROP SCHEMA `+s.name+` CASCADE`)
	return errors.Join(err, conn.Close(ctx))
}

func (s *schema) bytesStored(ctx context.Context) (bytes float64, err error) {
	err = s.QueryRow(ctx, `SELECT sum(pg_total_relation_size(oid))::float8 FROM pg_class WHERE relnamespace = $1::text::regnamespace AND relkind = 'r'`, s.name).Scan(&bytes)
	return bytes, err
}
