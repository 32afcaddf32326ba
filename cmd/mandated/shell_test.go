package main

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/mandated-ap2/mandated/internal/postgres"
)

// A shell is one user's terminal: a working folder, a data folder, and none of the test's own variables.
type shell struct {
	*testing.T
	dir string
	env []string // more variables
}

func newShell(t *testing.T) *shell {
	t.Parallel()
	dir, err := postgres.TempDataDir()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return &shell{T: t, dir: dir}
}

func (s *shell) command(script string) *exec.Cmd {
	cmd := exec.Command("bash", "-e", "-o", "pipefail", "-c", script)
	cmd.Dir = s.dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "GOCOVERDIR=" + os.Getenv("GOCOVERDIR"), "GORACE=" + raceOptions,
		"MANDATED_DATA_DIR=" + filepath.Join(s.dir, "data"),
	}
	cmd.Env = append(cmd.Env, s.env...)
	return cmd
}

// exits runs a script and returns its output, which must hold each wanted text. Runs of spaces count as one.
func (s *shell) exits(status int, script string, wanted ...string) string {
	s.Helper()
	cmd := s.command(script)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		s.Fatalf("%s\ngot %v; want status %d\n%s", script, err, status, output)
	}
	for _, text := range wanted {
		if !strings.Contains(squeeze(string(output)), squeeze(text)) {
			s.Errorf("%s\nprinted no %q:\n%s", script, text, output)
		}
	}
	return string(output)
}

func (s *shell) ok(script string, wanted ...string) string {
	s.Helper()
	return s.exits(0, script, wanted...)
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// serve runs a service on a free port until the test ends, or stop sends it a signal.
func (s *shell) serve(flags string) (url string, stop func(syscall.Signal)) {
	s.Helper()
	cmd := s.command("exec mandated serve --listen 127.0.0.1:0 --log-level error " + flags)
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	if err = errors.Join(err, cmd.Start()); err != nil {
		s.Fatal(err)
	}
	var once sync.Once
	stop = func(signal syscall.Signal) {
		once.Do(func() {
			if err := errors.Join(cmd.Process.Signal(signal), cmd.Wait()); err != nil && signal != syscall.SIGKILL {
				s.Errorf("serve %s: %v", flags, err)
			}
		})
	}
	s.Cleanup(func() { stop(syscall.SIGTERM) })
	line, err := bufio.NewReader(out).ReadString('\n')
	_, url, found := strings.Cut(strings.TrimSpace(line), "listening on ")
	if !found {
		s.Fatalf("serve %s printed %q, %v", flags, line, err)
	}
	return url, stop
}

// valueOf returns the value of a named row in a command's output.
func (s *shell) valueOf(output, name string) string {
	s.Helper()
	for line := range strings.Lines(output) {
		if value, ok := strings.CutPrefix(line, name+"  "); ok {
			return strings.TrimSpace(value)
		}
	}
	s.Fatalf("no %s in:\n%s", name, output)
	return ""
}
