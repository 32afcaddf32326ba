package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
)

// A socket's path has at most 103 bytes and PostgreSQL's user must reach it.
// Neither the data folder nor TMPDIR promises that.
const (
	socketParent = "/tmp"
	socketPrefix = "mandated-socket-"
)

// watchdogScript waits for the end of its input, then signals its process
// group. INT is PostgreSQL's fast shutdown; TERM ends a program that inherited
// an ignored INT and has yet to set its handlers.
const watchdogScript = `trap '' INT TERM HUP; read -r _; kill -INT 0; kill -TERM 0; rm -rf "$1"`

// A watchdog ends PostgreSQL and removes its socket folder when we end, even
// by SIGKILL. It is a shell that reads a pipe which only we hold open.
//
// It leads its own process group, so Ctrl-C in a terminal reaches us alone and
// requests in flight can finish before the database stops.
type watchdog struct {
	socketDir string
	shell     *exec.Cmd
	lifeline  io.Closer
}

func startWatchdog(as account) (*watchdog, error) {
	socketDir, err := os.MkdirTemp(socketParent, socketPrefix)
	if err != nil {
		return nil, fmt.Errorf("create a folder for the socket: %w", err)
	}
	w := &watchdog{socketDir: socketDir}
	if err := w.start(as); err != nil {
		return nil, errors.Join(fmt.Errorf("start the watchdog: %w", err), os.Remove(socketDir))
	}
	return w, nil
}

func (w *watchdog) start(as account) (err error) {
	if err := as.own(w.socketDir); err != nil {
		return err
	}
	w.shell = as.command(context.Background(), "/bin/sh", "-c", watchdogScript, "mandated-watchdog", w.socketDir)
	w.shell.SysProcAttr.Setpgid = true
	if w.lifeline, err = w.shell.StdinPipe(); err != nil {
		return err
	}
	return w.shell.Start()
}

// watch puts a command that has yet to start into the watchdog's process group.
func (w *watchdog) watch(cmd *exec.Cmd) {
	cmd.SysProcAttr.Setpgid = true
	cmd.SysProcAttr.Pgid = w.shell.Process.Pid
}

// release lets the watchdog clear up, and waits for it.
func (w *watchdog) release() error {
	if err := errors.Join(w.lifeline.Close(), w.shell.Wait()); err != nil {
		return fmt.Errorf("watchdog: %w", err)
	}
	return nil
}
