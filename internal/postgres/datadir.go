package postgres

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

const (
	// lockPatience outlasts a holder that was killed and has yet to exit.
	lockPatience = time.Second
	lockRetry    = 10 * time.Millisecond
)

// LockFile is the file in the data folder that [LockDir] locks.
const LockFile = "lock"

// ErrLocked says that another process holds [LockDir]'s lock.
var ErrLocked = errors.New("another mandated is using the data folder")

// DefaultDataDir names the current user's data folder. It does not create it.
func DefaultDataDir() (string, error) {
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "mandated"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("no default data folder, so name one with --data-dir: %w", err)
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "mandated"), nil
	}
	return filepath.Join(home, ".local", "state", "mandated"), nil
}

// TempDataDir creates a throwaway data folder, which the caller removes.
// Nobody else knows its name, so it needs no lock.
func TempDataDir() (string, error) {
	return os.MkdirTemp("", "mandated-data-")
}

// LockDir creates the data folder, for its owner only, and locks it against
// other processes. The lock ends with unlock or with this process. Keep unlock
// reachable: the garbage collector closes the file that holds the lock.
func LockDir(dataDir string) (unlock func() error, err error) {
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return nil, fmt.Errorf("create the data folder: %w", err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	lock := flock.New(filepath.Join(dataDir, LockFile))
	_, err = lock.TryLockContext(ctx, lockRetry)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("%w %s: stop it, or choose another folder with --data-dir", ErrLocked, dataDir)
	}
	if err != nil {
		return nil, fmt.Errorf("lock the data folder: %w", err)
	}
	return lock.Unlock, nil
}
