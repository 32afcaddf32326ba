package postgres

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// ClusterFolder is the embedded database's part of the data folder.
const ClusterFolder = "postgres"

const (
	liveFolder    = "data"       // PostgreSQL's data directory
	stagingFolder = "incomplete" // where initdb works
	pidFile       = "postmaster.pid"

	superuser = "mandated"

	// predecessorPatience allows for the final checkpoint of a busy server.
	predecessorPatience = 2 * time.Minute
)

// A cluster is PostgreSQL's part of the data folder, held open and locked.
//
// Every PostgreSQL process inherits the descriptor and so the lock. Whoever
// gets the lock therefore knows that no process of an earlier start is left.
type cluster struct {
	dir     string
	handle  *os.File
	account account
}

func openCluster(ctx context.Context, dataDir string, log *slog.Logger) (*cluster, error) {
	dir, err := filepath.Abs(filepath.Join(dataDir, ClusterFolder))
	if err != nil {
		return nil, err
	}
	c := &cluster{dir: dir}
	if c.account, err = accountFor(dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if err := c.account.own(dir); err != nil {
		return nil, err
	}
	if c.handle, err = os.Open(dir); err != nil {
		return nil, err
	}
	if err := c.lock(ctx, log); err != nil {
		return nil, errors.Join(err, c.handle.Close())
	}
	return c, nil
}

func (c *cluster) lock(ctx context.Context, log *slog.Logger) error {
	ctx, cancel := context.WithTimeout(ctx, predecessorPatience)
	defer cancel()
	slow := time.After(time.Second)
	for {
		err := syscall.Flock(int(c.handle.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return os.NewSyscallError("flock", err)
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("an earlier PostgreSQL still runs in %s: %w", c.dir, ctx.Err())
		case <-slow:
			log.Info("waiting for an earlier PostgreSQL to shut down", "folder", c.dir)
		case <-time.After(lockRetry):
		}
	}
}

// command prepares a PostgreSQL program to work on one of the cluster's folders.
//
// Another user cannot pass through our data folder, which guards the keys, nor
// through parents such as /root. It enters by the inherited descriptor, which
// opens this folder to it and nothing above.
func (c *cluster) command(ctx context.Context, program, folder string, args ...string) *exec.Cmd {
	entrance := c.dir
	if c.account.isAnotherUser() {
		entrance = "/proc/self/fd/3"
	}
	cmd := c.account.command(ctx, program, append([]string{"-D", filepath.Join(entrance, folder)}, args...)...)
	cmd.ExtraFiles = []*os.File{c.handle}
	return cmd
}

// major returns the PostgreSQL version that made the data, or "" if there is
// no data yet.
func (c *cluster) major() (string, error) {
	live := filepath.Join(c.dir, liveFolder)
	info, err := os.Stat(live)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	if c.account.isAnotherUser() && info.Sys().(*syscall.Stat_t).Uid != c.account.credential.Uid {
		return "", fmt.Errorf("PostgreSQL's user does not own its data: run chown -R %d %q", c.account.credential.Uid, c.dir)
	}
	version, err := os.ReadFile(filepath.Join(live, "PG_VERSION"))
	major := strings.TrimSpace(string(version))
	if err != nil || major == "" {
		return "", errors.Join(fmt.Errorf("%s has no readable PG_VERSION: restore it from a backup, or move it away to start empty", live), err)
	}
	return major, nil
}

// create makes the data directory. It gets its name only when it is whole and
// on disk, so a crash leaves either that or a staging folder to throw away.
func (c *cluster) create(ctx context.Context, binDir string, guard *watchdog) error {
	staging := filepath.Join(c.dir, stagingFolder)
	if err := os.RemoveAll(staging); err != nil {
		return err
	}
	initdb := c.command(ctx, filepath.Join(binDir, "initdb"), stagingFolder,
		"--username="+superuser, "--auth-local=trust", "--auth-host=reject",
		"--encoding=UTF8", "--locale=C", "--data-checksums")
	guard.watch(initdb)
	if output, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb in %s: %w\n%s", c.dir, errors.Join(ctx.Err(), err), bytes.TrimSpace(output))
	}
	if err := os.Rename(staging, filepath.Join(c.dir, liveFolder)); err != nil {
		return err
	}
	return c.handle.Sync()
}

// removeStalePIDFile clears up after a power cut. The file's process id may by
// then belong to another program, and PostgreSQL would refuse to start. Our
// lock says nothing of a server that someone started by hand, so its file stays.
func (c *cluster) removeStalePIDFile() error {
	path := filepath.Join(c.dir, liveFolder, pidFile)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil || !bytes.Contains(content, []byte("\n"+filepath.Join(socketParent, socketPrefix))) {
		return err
	}
	return os.Remove(path)
}
