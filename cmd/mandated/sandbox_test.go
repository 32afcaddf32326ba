package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/mandated-ap2/mandated/internal/replica"
	"github.com/mandated-ap2/mandated/internal/sandbox"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func TestSandboxOutlivesACrash(t *testing.T) {
	s := newShell(t)
	_, stop := s.serve("--sandbox")
	s.ok(mintPayment + "mandated present payment.txt")
	if open := s.ok("find data/sandbox -maxdepth 1 -type f ! -perm 600"); open != "" {
		t.Errorf("others can read %s", open)
	}
	stop(syscall.SIGKILL)
	if url := sandbox.In(filepath.Join(s.dir, "data")).URL(); url != "" {
		t.Errorf("a dead sandbox is at %s", url)
	}
	s.exits(2, "mandated serve --listen 127.0.0.1:0 --data-dir data/sandbox", "is a sandbox's folder")
	s.serve("--sandbox")
	s.ok("mandated present payment.txt; mandated mint close open.txt --amount 'EUR 1.00' | mandated present -", "Presented before", "Accepted")
}

func TestSandboxRefusesRealSettings(t *testing.T) {
	s := newShell(t)
	s.exits(2, "mandated serve --sandbox --listen :0", "only on loopback")
	s.exits(2, "MANDATED_LISTEN=0.0.0.0:0 mandated serve --sandbox", "only on loopback")
	s.exits(2, "MANDATED_DATABASE_URL=postgres:///real?host=$PWD mandated serve --sandbox --listen 127.0.0.1:0", "embedded database")
	s.exits(1, "mkdir -p data/sandbox/postgres; mandated serve --sandbox --listen 127.0.0.1:0", "not a sandbox's")
}

func TestKeysStayWithTheirServer(t *testing.T) {
	s := newShell(t)
	service, _ := s.serve("")
	trial, stop := s.serve("--sandbox")
	const realKey, trialKey = "mandated account list --api-key-file data/admin.key", "mandated account list --api-key-file data/sandbox/admin.key"
	if listed := s.ok(realKey + " --server " + service); strings.Contains(listed, sandbox.Account) {
		t.Errorf("the real service has the sandbox's account:\n%s", listed)
	}
	s.ok(trialKey, sandbox.Account)
	s.ok("mandated account list --server "+strings.Replace(trial, "127.0.0.1", "localhost", 1), sandbox.Account)
	s.exits(2, realKey+" --server "+trial, "is the sandbox")
	s.exits(2, realKey+" --server "+strings.Replace(trial, "127.0.0.1", "localhost", 1), "is the sandbox")
	s.exits(2, trialKey+" --server "+service, "goes to no other server")
	s.exits(2, "MANDATED_SERVER="+service+" mandated account list", "no API key")
	stop(syscall.SIGTERM)
	s.exits(2, trialKey+" --server "+trial, "goes to no other server")
}

func TestAdminKeyIsOnlyForTheDefaultServer(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "admin.key"), []byte("local\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for server, want := range map[string]string{"": "local", defaultServer + "/": "local", "http://127.0.0.1:1": "", "https://cp.example": ""} {
		var chosen target
		chosen.URL = server
		if err := chosen.completeFrom(t.Context(), dir, api.Admin); err != nil || chosen.Key != want {
			t.Errorf("--server %q gets the key %q, %v; want %q", server, chosen.Key, err, want)
		}
	}
}

func TestAdminKeyGoesOnlyToItsOwnService(t *testing.T) {
	dir, other := t.TempDir(), httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	if err := os.WriteFile(filepath.Join(dir, "admin.key"), []byte("local\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	var chosen target
	if err := chosen.completeFrom(t.Context(), dir, api.Admin); err != nil {
		t.Fatal(err)
	}
	connects := func() bool {
		conn, err := chosen.Transport.(*http.Transport).DialContext(t.Context(), "tcp", other.Listener.Addr().String())
		return err == nil && conn.Close() == nil
	}
	if connects() {
		t.Error("the key would go to whoever has the port while the service is down")
	}
	if err := replica.Beacon(dir).Light(t.Context(), other.URL); err != nil || !connects() {
		t.Errorf("the key does not reach the folder's own service: %v", err)
	}
}
