// Package sandbox runs a mandated for trying things out, with a ready cast and
// account, and tells the commands where its keys are.
package sandbox

import (
	"os"
	"path/filepath"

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
