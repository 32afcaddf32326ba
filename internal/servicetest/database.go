package servicetest

import (
	"context"
	"net"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
)

// A Database is one replica's way to PostgreSQL, which a test can cut.
type Database struct {
	URL  string
	Pool *pgxpool.Pool

	mu    sync.Mutex
	cut   bool
	conns []net.Conn
}

func connect(t testing.TB, url string) *Database {
	d := &Database{URL: url}
	config := must(pgxpool.ParseConfig(url))(t)
	config.ConnConfig.DialFunc = d.dial
	d.Pool = must(pgxpool.NewWithConfig(context.Background(), config))(t)
	t.Cleanup(d.Pool.Close)
	return d
}

func (d *Database) dial(ctx context.Context, network, address string) (net.Conn, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.cut {
		return nil, syscall.ECONNREFUSED
	}
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err == nil {
		d.conns = append(d.conns, conn)
	}
	return conn, err
}

// Cut breaks the replica's connections, and refuses new ones until [Database.Mend].
func (d *Database) Cut() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, conn := range d.conns {
		_ = conn.Close() // the pool may have closed it
	}
	d.cut, d.conns = true, nil
}

// Mend ends the outage.
func (d *Database) Mend() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.cut = false
}
