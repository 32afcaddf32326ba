package postgres

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Exists reports whether a data folder has an embedded database.
func Exists(dataDir string) bool {
	_, err := os.Stat(filepath.Join(dataDir, ClusterFolder, liveFolder))
	return err == nil
}

// RunningURL returns the connection string of the database that another process runs in dataDir.
func RunningURL(dataDir string) (string, error) {
	content, _ := os.ReadFile(filepath.Join(dataDir, ClusterFolder, liveFolder, pidFile)) // no file, no server
	for line := range strings.Lines(string(content)) {
		if strings.HasPrefix(line, filepath.Join(socketParent, socketPrefix)) {
			return socketURL(strings.TrimSpace(line)), nil
		}
	}
	return "", fmt.Errorf("a mandated is using %s, but its embedded database is not running: try again, or give its --database-url", dataDir)
}
