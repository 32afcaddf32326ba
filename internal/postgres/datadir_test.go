package postgres

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestLockDirAdmitsOneHolder(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "not", "yet")
	unlock, err := LockDir(dir)
	must(t, err)
	_, err = LockDir(dir)
	wantError(t, err, "another mandated is using the data folder "+dir)
	must(t, unlock())

	unlock, err = LockDir(dir)
	must(t, err)
	must(t, unlock())
}

func TestDefaultDataDir(t *testing.T) {
	t.Setenv("HOME", "/home/ada")
	for state, want := range map[string]string{"/state": "/state/", "": "/home/ada/", "relative": "/home/ada/"} {
		t.Setenv("XDG_STATE_HOME", state)
		dir, err := DefaultDataDir()
		must(t, err)
		if !strings.HasPrefix(dir, want) || filepath.Base(dir) != "mandated" {
			t.Errorf("with XDG_STATE_HOME=%q the folder is %s, want mandated below %s", state, dir, want)
		}
	}
	t.Setenv("HOME", "")
	t.Setenv("XDG_STATE_HOME", "")
	_, err := DefaultDataDir()
	wantError(t, err, "--data-dir")
}
