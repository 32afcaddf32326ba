package faulttest

import (
	"bufio"
	"cmp"
	"errors"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/mandated-ap2/mandated/internal/postgres"
	"github.com/mandated-ap2/mandated/verifier"
)

// A cluster is the processes under test. Only the test's own goroutine starts and stops them.
type cluster struct {
	t         *testing.T
	binary    string
	adminKey  string
	dataDir   string
	database  *postgres.Server
	directURL string       // of the database, past the proxy
	outage    sync.RWMutex // locked while the database is down
	proxy     *proxy
	replicas  [2]replica

	transport       http.Transport
	sends, failures atomic.Int64
	defects         atomic.Int64 // replies with the status 500
}

type replica struct {
	dir     string
	process *exec.Cmd
	host    atomic.Pointer[string] // nil while it is down
}

func startCluster(t *testing.T) *cluster {
	c := &cluster{t: t, binary: filepath.Join(t.TempDir(), "mandated"), adminKey: verifier.NewAPIKey()}
	c.transport.MaxIdleConnsPerHost = 4 * agents
	c.run(exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", c.binary, "../../cmd/mandated"))
	c.proxy = &proxy{Listener: must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t), cuts: make(chan struct{})}
	t.Cleanup(func() { check(t, c.proxy.Close()) })
	if *citusURL != "" {
		c.use(*citusURL)
	} else {
		c.dataDir = must(postgres.TempDataDir())(t)
		t.Cleanup(func() { check(t, os.RemoveAll(c.dataDir)) })
		c.startDatabase()
		t.Cleanup(func() { check(t, c.database.Stop()) })
	}
	go c.proxy.serve()
	for i := range c.replicas {
		r := &c.replicas[i]
		r.dir = t.TempDir()
		t.Cleanup(r.kill)
		c.start(r)
	}
	return c
}

func (c *cluster) startDatabase() {
	c.database = must(postgres.Start(c.t.Context(), c.dataDir, slog.New(slog.DiscardHandler)))(c.t)
	c.use(c.database.URL())
}

func (c *cluster) use(databaseURL string) {
	c.directURL = databaseURL
	c.proxy.target.Store(must(pgconn.ParseConfig(databaseURL))(c.t))
}

// crashDatabase is "pg_ctl stop -m immediate": no checkpoint, so the next start replays the log.
func (c *cluster) crashDatabase() {
	c.outage.Lock()
	defer c.outage.Unlock()
	_, socket := c.proxy.address()
	lockFile := socket + ".lock" // its first line is the server's process id
	pid, _, _ := strings.Cut(string(must(os.ReadFile(lockFile))(c.t)), "\n")
	check(c.t, syscall.Kill(must(strconv.Atoi(pid))(c.t), syscall.SIGQUIT))
	<-c.database.Done()
	_ = c.database.Stop() // it may say that PostgreSQL died
	c.startDatabase()
}

func (c *cluster) databaseURL() string {
	target := c.proxy.target.Load()
	return "postgres://" + url.UserPassword(target.User, target.Password).String() + "@" + c.proxy.Addr().String() + "/" + target.Database + "?sslmode=disable"
}

func (c *cluster) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(c.t.Context(), c.binary, args...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "MANDATED_") }),
		"MANDATED_ADMIN_KEY="+c.adminKey, "MANDATED_API_KEY="+c.adminKey, "GOGC="+strconv.Itoa(gcPercent))
	return cmd
}

func (c *cluster) run(command *exec.Cmd) {
	if output, err := command.CombinedOutput(); err != nil {
		c.t.Fatalf("%s: %v\n%s", command, err, output)
	}
}

func (c *cluster) start(r *replica) {
	r.process = c.command("serve", "--listen", "127.0.0.1:0", "--data-dir", r.dir, "--database-url", c.databaseURL(),
		"--token-ttl", "2s", "--receipt-timeout", "1s", "--log-level", "error")
	log := must(os.Create(filepath.Join(r.dir, "log")))(c.t)
	defer log.Close()
	r.process.Stderr = log
	output := must(r.process.StdoutPipe())(c.t)
	check(c.t, r.process.Start())
	welcome, _ := bufio.NewReader(output).ReadString('\n')
	_, host, listening := strings.Cut(strings.TrimSpace(welcome), "http://")
	if !listening {
		c.t.Fatalf("a replica did not start: %s", must(os.ReadFile(log.Name()))(c.t))
	}
	r.host.Store(&host)
}

func (r *replica) kill() {
	r.host.Store(nil)
	if r.process != nil && r.process.Process != nil {
		_ = r.process.Process.Kill() // it may have ended
		_ = r.process.Wait()
	}
}

// RoundTrip is the load balancer: each send, and so each resend, goes to any replica that is up.
func (c *cluster) RoundTrip(request *http.Request) (*http.Response, error) {
	first := rand.N(len(c.replicas))
	host := cmp.Or(c.replicas[first].host.Load(), c.replicas[1-first].host.Load())
	if host == nil {
		return nil, errors.New("no replica is up")
	}
	request = request.Clone(request.Context())
	request.URL.Host = *host
	c.sends.Add(1)
	response, err := c.transport.RoundTrip(request)
	if err != nil || response.StatusCode >= http.StatusInternalServerError {
		// Holding the failure back until the outage ends spares the run the clients' long back-off.
		c.outage.RLock()
		defer c.outage.RUnlock()
		c.failures.Add(1)
	}
	if err == nil {
		response.Header.Del("Retry-After") // impatient clients press harder
		if response.StatusCode == http.StatusInternalServerError {
			c.defects.Add(1)
		}
	}
	return response, err
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}
