package bench

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// A replica is `mandated serve` in a process of its own, which logs each request as it does by default.
type replica struct {
	process *exec.Cmd
	url     string
	logPath string
}

func (r *run) startReplica(databaseURL, adminKey string) (*replica, error) {
	dir, err := os.MkdirTemp(r.dir, "replica")
	if err != nil {
		return nil, err
	}
	// No token lapses during a run, so that every round has the same work. The usual metrics port is left to a real service.
	serve := exec.Command(r.Program, "serve", "--listen", "127.0.0.1:0", "--metrics-listen", "off", "--data-dir", dir, "--token-ttl", "24h")
	p := &replica{process: serve, logPath: filepath.Join(dir, "log")}
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "MANDATED_") })
	p.process.Env = slices.Concat(inherited, []string{"MANDATED_DATABASE_URL=" + databaseURL, "MANDATED_ADMIN_KEY=" + adminKey})
	log, err := os.Create(p.logPath)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p.process.Stderr = log
	out, err := p.process.StdoutPipe()
	if err = cmp.Or(err, p.process.Start()); err != nil {
		return nil, err
	}
	line, _ := bufio.NewReader(out).ReadString('\n')
	if _, p.url, _ = strings.Cut(strings.TrimSpace(line), "listening on "); p.url == "" {
		stopped := p.stop()
		words, _ := os.ReadFile(p.logPath)
		return nil, errors.Join(stopped, fmt.Errorf("a replica did not start: %s", words))
	}
	return p, nil
}

func (p *replica) stop() error {
	_ = p.process.Process.Signal(syscall.SIGTERM) // it may have ended
	return p.process.Wait()
}

// megabytes is the process's resident memory.
func (p *replica) megabytes() (float64, error) {
	out, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(p.process.Process.Pid)).Output()
	if err != nil {
		return 0, fmt.Errorf("ask ps for the service's memory: %w", err)
	}
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	return kibibytes * 1024 / 1e6, err
}

func (p *replica) retries() (int, error) {
	log, err := os.ReadFile(p.logPath)
	return bytes.Count(log, []byte("ledger transaction failed")), err
}
