package postgres

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/user"
	"strings"
	"testing"
)

const serveVariable = "POSTGRES_TEST_SERVE"

// TestMain lets the test binary play a mandated that can be killed.
func TestMain(m *testing.M) {
	dir := os.Getenv(serveVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	if err := serveUntilEOF(dir); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func serveUntilEOF(dir string) error {
	unlock, err := LockDir(dir)
	if err != nil {
		return err
	}
	s, err := Start(context.Background(), dir, quiet)
	if err != nil {
		return err
	}
	fmt.Println(s.URL())
	if _, err := io.Copy(io.Discard, os.Stdin); err != nil {
		return err
	}
	if err := s.Stop(); err != nil {
		return err
	}
	return unlock()
}

func TestStartsAtOnceAfterBeingKilled(t *testing.T) {
	accounts := map[string]account{"current user": {}}
	if os.Geteuid() == 0 {
		nobody, err := user.Lookup("nobody")
		must(t, err)
		accounts["ordinary user"], err = accountOf(nobody)
		must(t, err)
	}
	for name, as := range accounts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, err := os.MkdirTemp(socketParent, "mandated-test-")
			must(t, err)
			defer os.RemoveAll(dir)
			must(t, as.own(dir))

			first := startChild(t, as, dir)
			conn := dial(t, first.url)
			mustExec(t, conn, "CREATE TABLE paid AS SELECT 1 AS n")
			mustExec(t, conn, "BEGIN; INSERT INTO paid VALUES (2)")
			must(t, first.Process.Kill())

			second := startChild(t, as, dir)
			wantValue(t, dial(t, second.url), "SELECT sum(n)::text FROM paid", "1")
			if err := conn.Ping(t.Context()); err == nil {
				t.Error("the first PostgreSQL outlived its parent")
			}
			wantError(t, first.Wait(), "killed")
			must(t, second.stdin.Close())
			must(t, second.Wait())
		})
	}
}

type child struct {
	*exec.Cmd
	stdin io.Closer
	url   string
}

func startChild(t *testing.T, as account, dir string) child {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	if as.isAnotherUser() {
		self = "/proc/self/exe" // the test binary's folder is private
	}
	cmd := as.command(t.Context(), self)
	cmd.Env = append(cmd.Env, serveVariable+"="+dir, "HOME="+os.Getenv("HOME"))
	cmd.Stderr = os.Stderr
	stdin, err := cmd.StdinPipe()
	must(t, err)
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	address, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	return child{cmd, stdin, strings.TrimSpace(address)}
}
