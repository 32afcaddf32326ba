// Package postgres runs a private PostgreSQL server inside mandated's data
// folder, for as long as this process lives.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

// stopPatience is how long a shutdown may take before the server is killed,
// which loses nothing committed but makes the next start replay its log.
const stopPatience = 30 * time.Second

// A Server is a running PostgreSQL. It listens on a Unix socket in a private
// folder, and not on the network.
type Server struct {
	cluster  *cluster
	watchdog *watchdog
	output   *serverLog
	process  *exec.Cmd

	interrupt context.CancelFunc
	stop      func() error
	done      chan struct{}
}

// Start runs the database kept in dataDir, creating it if there is none, and
// returns once it accepts connections. The caller holds [LockDir]'s lock.
// The context bounds only the start; [Server.Stop] ends the server.
func Start(ctx context.Context, dataDir string, log *slog.Logger) (*Server, error) {
	s, err := start(ctx, dataDir, log)
	if err != nil {
		return nil, fmt.Errorf("start the embedded database: %w", err)
	}
	return s, nil
}

func start(ctx context.Context, dataDir string, log *slog.Logger) (*Server, error) {
	c, err := openCluster(ctx, dataDir, log)
	if err != nil {
		return nil, err
	}
	guard, err := startWatchdog(c.account)
	if err != nil {
		return nil, errors.Join(err, c.handle.Close())
	}
	s := &Server{cluster: c, watchdog: guard, output: newServerLog(log), done: make(chan struct{})}
	s.stop = sync.OnceValue(s.shutDown)
	binDir, err := s.prepare(ctx, newFinder(c.account, log))
	if err == nil {
		err = s.launch(binDir)
	}
	if err != nil {
		return nil, errors.Join(err, s.release())
	}
	select {
	case <-s.output.ready:
		return s, nil
	case <-s.done:
		return nil, errors.Join(fmt.Errorf("PostgreSQL did not come up in %s", c.dir), s.Stop())
	case <-ctx.Done():
		return nil, errors.Join(ctx.Err(), s.Stop())
	}
}

// prepare makes the data ready to serve, and returns the folder of the
// programs that can read it.
func (s *Server) prepare(ctx context.Context, programs finder) (string, error) {
	major, err := s.cluster.major()
	if err != nil {
		return "", err
	}
	binDir, err := programs.find(ctx, major)
	if err != nil {
		return "", err
	}
	if major == "" {
		return binDir, s.cluster.create(ctx, binDir, s.watchdog)
	}
	return binDir, s.cluster.removeStalePIDFile()
}

func (s *Server) launch(binDir string) error {
	var running context.Context
	running, s.interrupt = context.WithCancel(context.Background())
	args := append([]string{"-k", s.watchdog.socketDir}, settings...)
	s.process = s.cluster.command(running, filepath.Join(binDir, "postgres"), liveFolder, args...)
	s.process.Stderr = s.output
	s.process.Cancel = func() error { return s.process.Process.Signal(syscall.SIGINT) }
	s.process.WaitDelay = stopPatience
	s.watchdog.watch(s.process)
	if err := s.process.Start(); err != nil {
		return err
	}
	go func() {
		_ = s.process.Wait() // shutDown reports the outcome, from ProcessState
		close(s.done)
	}()
	return nil
}

// URL is the connection string. It holds no secret, and differs at each start.
func (s *Server) URL() string { return socketURL(s.watchdog.socketDir) }

func socketURL(socketDir string) string {
	query := url.Values{"host": {socketDir}, "port": {port}, "user": {superuser}, "sslmode": {"disable"}}
	return "postgres:///postgres?" + query.Encode()
}

// Done is closed when PostgreSQL has ended, by itself or through [Server.Stop].
// Call Stop either way: it says what went wrong.
func (s *Server) Done() <-chan struct{} { return s.done }

// Stop rolls back open transactions, shuts the server down and waits for it.
// Further calls return the same result.
func (s *Server) Stop() error { return s.stop() }

func (s *Server) shutDown() error {
	s.output.serving.Store(false)
	s.interrupt()
	<-s.done
	var err error
	if state := s.process.ProcessState; state == nil || !state.Success() {
		err = fmt.Errorf("PostgreSQL ended (%v); its last lines:\n%s", state, s.output.lastLines())
	}
	return errors.Join(err, s.release())
}

func (s *Server) release() error {
	return errors.Join(s.watchdog.release(), s.cluster.handle.Close())
}
