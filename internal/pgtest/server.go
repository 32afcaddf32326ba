package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/migrations"
)

// A server creates and drops databases. Their names are random, so several
// test binaries can share one PostgreSQL.
type server struct {
	address      *url.URL
	admin        *pgxpool.Pool
	citus        bool
	leftovers    []string // databases to drop at the end
	templateName string
	// template names the migrated database that others are cloned from, and
	// makes it on first use.
	template func() (string, error)
}

func connect(address string) (*server, error) {
	parsed, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(parsed.Scheme, "postgres") {
		return nil, errors.New("MANDATED_DATABASE_URL must be a postgres:// URL")
	}
	admin, err := pgxpool.New(context.Background(), address)
	if err != nil {
		return nil, err
	}
	s := &server{address: parsed, admin: admin, templateName: newName()}
	s.template = sync.OnceValues(func() (string, error) { return s.templateName, s.makeTemplate() })
	return s, admin.QueryRow(context.Background(), `SELECT EXISTS (SELECT FROM pg_extension WHERE extname = 'citus')`).Scan(&s.citus)
}

func (s *server) makeTemplate() error {
	if err := s.create(s.templateName, empty("UTF8")); err != nil {
		return err
	}
	pool, err := pgxpool.New(context.Background(), s.urlOf(s.templateName))
	if err != nil {
		return err
	}
	defer pool.Close()
	return migrations.Apply(context.Background(), pool)
}

func (s *server) exec(sql string) error {
	_, err := s.admin.Exec(context.Background(), sql)
	return err
}

func (s *server) create(name, options string) error {
	return s.exec("CREATE DATABASE " + name + " " + options)
}

func (s *server) drop(name string) error {
	return s.exec("DROP DATABASE IF EXISTS " + name + " WITH (FORCE)")
}

func (s *server) urlOf(name string) string {
	address, query := *s.address, s.address.Query()
	query.Del("dbname") // it would override the path
	address.Path = "/" + name
	return withQuery(address, query)
}

func withQuery(address url.URL, query url.Values) string {
	address.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20") // libpq takes "+" literally
	return address.String()
}

func (s *server) close() error {
	defer s.admin.Close()
	var err error
	for _, name := range append(s.leftovers, s.templateName) {
		err = errors.Join(err, s.drop(name))
	}
	return err
}

func newName() string { return "mandated_test_" + strings.ToLower(rand.Text()) }

func empty(encoding string) string {
	return "TEMPLATE template0 LOCALE 'C' ENCODING " + pgx.Identifier{encoding}.Sanitize()
}
