package postgres

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

var quiet = slog.New(slog.DiscardHandler)

// TestOneDataFolder shares a cluster among its cases, since initdb is slow.
// The folder is long, oddly named, and below a parent of mode 0700.
func TestOneDataFolder(t *testing.T) {
	t.Setenv("MANDATED_ADMIN_KEY", "an admin key")
	parent := filepath.Join(t.TempDir(), "private")
	dir := filepath.Join(parent, `it's "long", $with spaces `+strings.Repeat("x", 120))
	unlock, err := LockDir(dir)
	must(t, err)
	defer func() { must(t, unlock()) }()
	live := filepath.Join(dir, ClusterFolder, liveFolder)

	t.Run("a half-made cluster is made again", func(t *testing.T) {
		write(t, filepath.Join(dir, ClusterFolder, stagingFolder, "PG_VERSION"), "15\n")
		mustExec(t, dial(t, mustStart(t, dir, quiet).URL()), "CREATE TABLE kept AS SELECT 42 AS n")
	})

	t.Run("data outlives the server, and the socket does not", func(t *testing.T) {
		s := mustStart(t, dir, quiet)
		wantValue(t, dial(t, s.URL()), "SELECT n::text FROM kept", "42")
		must(t, s.Stop())
		if _, err := os.Stat(s.watchdog.socketDir); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("the socket's folder after Stop: %v", err)
		}
	})

	t.Run("settings", func(t *testing.T) {
		conn := dial(t, mustStart(t, dir, quiet).URL())
		for name, want := range map[string]string{
			"server_encoding": "UTF8", "fsync": "on", "synchronous_commit": "on", "data_checksums": "on",
			"listen_addresses": "", "jit": "off", "timezone": "UTC",
		} {
			wantValue(t, conn, "SHOW "+name, want)
		}
		wantValue(t, conn, "SELECT datcollate::text FROM pg_database WHERE datname = current_database()", "C")
	})

	t.Run("the keys stay private", func(t *testing.T) {
		s := mustStart(t, dir, quiet)
		for _, folder := range []string{parent, dir, s.watchdog.socketDir} {
			info, err := os.Stat(folder)
			must(t, err)
			if info.Mode().Perm() != 0o700 {
				t.Errorf("%s has mode %v", folder, info.Mode())
			}
		}
		if environment := strings.Join(s.process.Environ(), " "); strings.Contains(environment, "an admin key") {
			t.Errorf("PostgreSQL's environment is %q", environment)
		}
		key := filepath.Join(dir, "admin.key")
		write(t, key, "an admin key")
		conn := dial(t, s.URL())
		for _, path := range []string{key, "../../admin.key"} {
			_, err := conn.Exec(t.Context(), "SELECT pg_read_file($1)", path)
			if denied := err != nil && strings.Contains(err.Error(), "42501"); denied != (os.Geteuid() == 0) {
				t.Errorf("as user %d, PostgreSQL's reading of %s gave %v", os.Geteuid(), path, err)
			}
		}
	})

	t.Run("the log holds no values", func(t *testing.T) {
		var logged bytes.Buffer
		s := mustStart(t, dir, slog.New(slog.NewTextHandler(&logged, &slog.HandlerOptions{Level: slog.LevelDebug})))
		conn := dial(t, s.URL())
		mustExec(t, conn, "CREATE TABLE tokens (token text PRIMARY KEY CHECK (token <> 'secret-2'))")
		for _, sql := range []string{
			"INSERT INTO tokens VALUES ($1), ($1)", "INSERT INTO tokens VALUES ($1 || '-2')", "SELECT $1::text::uuid",
		} {
			if _, err := conn.Exec(t.Context(), sql, "secret"); err == nil {
				t.Errorf("%s succeeded", sql)
			}
		}
		must(t, s.Stop())
		if text := logged.String(); strings.Contains(text, "secret") || !strings.Contains(text, readyLine) {
			t.Errorf("the log is:\n%s", text)
		}
	})

	t.Run("a crash is reported, and its process id may be reused", func(t *testing.T) {
		s, err := Start(t.Context(), dir, quiet)
		must(t, err)
		must(t, s.process.Process.Kill())
		<-s.Done()
		wantError(t, s.Stop(), "signal: killed")

		other := s.cluster.account.command(t.Context(), "sleep", "600")
		must(t, other.Start())
		t.Cleanup(func() { _ = other.Wait() })
		pidFile := filepath.Join(live, "postmaster.pid")
		content, err := os.ReadFile(pidFile)
		must(t, err)
		_, rest, _ := strings.Cut(string(content), "\n")
		write(t, pidFile, strconv.Itoa(other.Process.Pid)+"\n"+rest)
		wantValue(t, dial(t, mustStart(t, dir, quiet).URL()), "SELECT n::text FROM kept", "42")
	})

	t.Run("a second server waits for the first", func(t *testing.T) {
		first := mustStart(t, dir, quiet)
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := Start(ctx, dir, quiet)
		wantError(t, err, "an earlier PostgreSQL still runs")
		wantValue(t, dial(t, first.URL()), "SELECT n::text FROM kept", "42")
	})

	t.Run("a failed start quotes PostgreSQL", func(t *testing.T) {
		config := filepath.Join(live, "postgresql.auto.conf")
		write(t, config, "no_such_setting = 1\n")
		defer write(t, config, "")
		_, err := Start(t.Context(), dir, quiet)
		wantError(t, err, "no_such_setting")
	})

	t.Run("data that cannot be served is kept", func(t *testing.T) {
		versionFile := filepath.Join(live, "PG_VERSION")
		original, err := os.ReadFile(versionFile)
		must(t, err)
		for content, want := range map[string]string{"9.1\n": "made by PostgreSQL 9.1", "": "no readable PG_VERSION"} {
			write(t, versionFile, content)
			_, err := Start(t.Context(), dir, quiet)
			wantError(t, err, want)
		}
		write(t, versionFile, string(original))
		wantValue(t, dial(t, mustStart(t, dir, quiet).URL()), "SELECT n::text FROM kept", "42")
	})
}

func mustStart(t *testing.T, dir string, log *slog.Logger) *Server {
	t.Helper()
	s, err := Start(t.Context(), dir, log)
	must(t, err)
	t.Cleanup(func() { must(t, s.Stop()) })
	return s
}

func dial(t *testing.T, address string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), address)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func mustExec(t *testing.T, conn *pgx.Conn, sql string) {
	t.Helper()
	_, err := conn.Exec(t.Context(), sql)
	must(t, err)
}

func wantValue(t *testing.T, conn *pgx.Conn, sql, want string) {
	t.Helper()
	var got string
	must(t, conn.QueryRow(t.Context(), sql).Scan(&got))
	if got != want {
		t.Errorf("%s = %q, want %q", sql, got, want)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
