// Package sandbox runs a mandated for trying things out, with a ready cast and
// account, and tells the commands where its keys are.
package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/mandated-ap2/mandated/internal/keyfile"
	"github.com/mandated-ap2/mandated/internal/postgres"
)

// DataDirVariable names the data folder, for the service and for the commands that look in it.
const DataDirVariable = "MANDATED_DATA_DIR"

// A Folder holds a sandbox's database and keys. It need not exist.
type Folder string

// In returns the sandbox that belongs to a data folder. It shares no file with the real service.
func In(dataDir string) Folder { return Folder(filepath.Join(dataDir, "sandbox")) }

// DataDir returns the data folder that commands look in.
func DataDir() (string, error) {
	if dir := os.Getenv(DataDirVariable); dir != "" {
		return dir, nil
	}
	return postgres.DefaultDataDir()
}

// File finds one of the sandbox's files, such as wallet.jwk, agent.jwk, merchant.jwk,
// processor.jwk or trust.json. The sandbox need not be running.
func File(name string) (path string, ok bool) {
	dir, err := DataDir()
	if err != nil || !In(dir).has(name) {
		return "", false
	}
	return In(dir).path(name), true
}

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }

func (f Folder) has(name string) bool {
	_, err := os.Stat(f.path(name))
	return err == nil
}

func (f Folder) read(name string) (string, error) {
	text, err := os.ReadFile(f.path(name))
	return strings.TrimSpace(string(text)), err
}

func (f Folder) write(name, text string) error {
	return keyfile.Replace(f.path(name), []byte(text))
}

// markerFile tells a sandbox's folder from a real service's.
const markerFile = "SANDBOX"

// Exists reports whether a sandbox has claimed the folder.
func (f Folder) Exists() bool { return f.has(markerFile) }

// claim marks an empty folder as a sandbox's, and refuses one that holds anything else.
func (f Folder) claim() error {
	if f.Exists() {
		return nil
	}
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return fmt.Errorf("create the sandbox's folder: %w", err)
	}
	entries, err := os.ReadDir(string(f))
	if err != nil {
		return err
	}
	if len(entries) > 0 {
		return fmt.Errorf("%s holds data that is not a sandbox's: choose another folder with --data-dir", f)
	}
	return os.WriteFile(f.path(markerFile), []byte("Trial data only. Delete this folder to start afresh.\n"), 0o600)
}
