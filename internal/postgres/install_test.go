package postgres

import (
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
)

func TestFindChoosesByMajorVersion(t *testing.T) {
	old, current, next := installation(t, "13.4"), installation(t, "16.2 (Debian 16.2-1)"), installation(t, "19beta1")
	f := finder{
		folders:  []string{t.TempDir(), old, current, next},
		provider: embedded.DownloadProvider{CacheDir: t.TempDir(), Offline: true},
		log:      quiet,
	}
	for major, want := range map[string]string{"": current, "13": old, "19": next} {
		if got, err := f.find(t.Context(), major); got != want {
			t.Errorf("find(%q) = %q, %v; want %q", major, got, err, want)
		}
	}
	_, err := f.find(t.Context(), "17")
	wantError(t, err, "made by PostgreSQL 17")
	wantError(t, err, installCommand("17"))
}

func TestDownloadMustMatchItsChecksum(t *testing.T) {
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "not PostgreSQL")
	}))
	defer mirror.Close()
	f := finder{provider: embedded.DownloadProvider{CacheDir: t.TempDir(), BaseURL: mirror.URL}, log: quiet}
	_, err := f.find(t.Context(), "")
	wantError(t, err, "SHA-256 mismatch")
	wantError(t, err, installCommand(""))
}

func TestDownloadsBecomeReadableButNotWritable(t *testing.T) {
	binDir := installation(t, "18.0")
	must(t, filepath.WalkDir(binDir, makeReadable))
	for name, want := range map[string]fs.FileMode{".": 0o755, "postgres": 0o755, "initdb": 0o644} {
		info, err := os.Stat(filepath.Join(binDir, name))
		must(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("%s has mode %v, want %v", name, info.Mode(), want)
		}
	}
}

func TestInstallCommandSuitsTheSystem(t *testing.T) {
	bin := t.TempDir()
	must(t, os.WriteFile(filepath.Join(bin, "apt-get"), nil, 0o700))
	t.Setenv("PATH", bin)
	for major, want := range map[string]string{"": "sudo apt-get install postgresql", "16": "sudo apt-get install postgresql-16"} {
		if got := installCommand(major); got != want {
			t.Errorf("installCommand(%q) = %q, want %q", major, got, want)
		}
	}
}

// installation makes a folder whose postgres does nothing but report a version.
func installation(t *testing.T, version string) string {
	t.Helper()
	temp, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	binDir := filepath.Join(temp, "bin")
	write(t, filepath.Join(binDir, "initdb"), "")
	must(t, os.WriteFile(filepath.Join(binDir, "postgres"), []byte("#!/bin/sh\necho 'postgres (PostgreSQL) "+version+"'\n"), 0o700))
	return binDir
}
