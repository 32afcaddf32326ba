package replica_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/internal/postgres"
	"github.com/mandated-ap2/mandated/internal/replica"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

// A limit on the size of PostgreSQL's files stands in for a full disk, since it needs no right to mount one.
const (
	walSegment = "16777216" // the write-ahead log still works, and a table stops growing here
	noRoom     = "0"
	anyRoom    = "unlimited"
)

// A spender pays under one mandate, and remembers what it was told.
type spender struct {
	*testing.T
	dir   string
	cast  *fixtures.Cast
	open  string
	key   string
	url   string
	holds []api.Decision
}

func TestFullDiskLosesNothingAcknowledged(t *testing.T) {
	t.Parallel()
	s := &spender{T: t, dir: must(postgres.TempDataDir()), cast: fixtures.NewCast(time.Now)}
	t.Cleanup(func() { _ = os.RemoveAll(s.dir) })
	r := must(replica.Open(t.Context(), replica.Config{
		Listen: "127.0.0.1:0", DataDir: s.dir, Service: verifier.Config{Log: slog.New(slog.DiscardHandler), TokenTTL: time.Hour},
	}))
	t.Cleanup(func() { _ = r.Close() })
	served := make(chan error, 1)
	go func() { served <- r.Serve(t.Context()) }()
	s.enrol(r)

	// A table cannot grow: the service stays up, and goes on by itself once there is room.
	s.limitFiles(walSegment)
	refused := s.payUntilUnavailable()
	s.limitFiles(anyRoom)
	if status, _ := s.present(refused); status != http.StatusCreated {
		t.Fatalf("with room again, the resend got %d; want 201", status)
	}

	// The log cannot be written: PostgreSQL ends, and the service with it.
	s.limitFiles(noRoom)
	last := s.order(0)
	if status, _ := s.present(last); status != http.StatusServiceUnavailable && status != 0 {
		t.Errorf("with no room for the log, a presentation got %d; want 503 or no answer", status)
	}
	select {
	case err := <-served:
		must(0, err)
	case <-time.After(2 * time.Minute):
		t.Fatal("the service outlived its database")
	}
	if err := r.Close(); err == nil || !strings.Contains(err.Error(), "PostgreSQL ended") {
		t.Errorf("Close = %v; want why the database ended", err)
	}
	run(t, s.dir, func(admin *client.Client) {
		s.holds = append(s.holds, must(admin.WithKey(s.key).Present(t.Context(), last)))
		s.wantAllKept(admin)
	})
}

func (s *spender) enrol(r *replica.Replica) {
	ctx, admin := s.Context(), must(client.New(client.Config{URL: r.URL, Key: r.AdminKey}))
	must(admin.PutParty(ctx, fixtures.WalletID, api.Party{Party: s.cast.Wallet.Party()}))
	must(admin.PutAccount(ctx, "alice", api.Account{
		Signers:     []api.Signer{{Issuer: fixtures.WalletID}},
		Instruments: []api.Instrument{{ID: fixtures.Card.ID, Type: fixtures.Card.Type}},
	}))
	s.key = must(admin.CreateKey(ctx, api.KeySettings{Role: api.Agent, Client: "shopper", Account: "alice"})).Secret
	s.url, s.open = r.URL, s.cast.Wallet.Open(fixtures.Budget(fixtures.EUR("1000.00")))
}

// order is for one euro, with padding that does not compress.
func (s *spender) order(padding int) api.Presentation {
	noise := make([]byte, padding)
	must(rand.Read(noise))
	agent := s.cast.Agent.With(fixtures.Set("padding", noise))
	return api.Presentation{PaymentMandate: agent.Close(s.open, s.cast.Merchant.Bill(fixtures.EUR("1.00")))}
}

// present sends once, unlike the client. The status is 0 if no answer came.
func (s *spender) present(order api.Presentation) (status int, problem api.Problem) {
	request := must(http.NewRequestWithContext(s.Context(), http.MethodPost, s.url+"/v1/presentations", bytes.NewReader(must(json.Marshal(order)))))
	request.Header = http.Header{"Authorization": {"Bearer " + s.key}, "Content-Type": {"application/json"}}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, problem
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusCreated {
		must(0, json.UnmarshalRead(reply.Body, &problem))
		return reply.StatusCode, problem
	}
	var held api.Decision
	must(0, json.UnmarshalRead(reply.Body, &held))
	s.holds = append(s.holds, held)
	return reply.StatusCode, problem
}

func (s *spender) payUntilUnavailable() api.Presentation {
	for range 100 {
		order := s.order(500_000)
		status, problem := s.present(order)
		if status == http.StatusCreated {
			continue
		}
		if status != http.StatusServiceUnavailable || problem.Reason != "unavailable" || problem.Receipt != "" || len(s.holds) == 0 {
			s.Fatalf("after %d payments, got %d %+v; want 503 unavailable, with no receipt", len(s.holds), status, problem)
		}
		return order
	}
	s.Fatal("the table never filled")
	return api.Presentation{}
}

// limitFiles starts with the postmaster, whose later children inherit its limit.
func (s *spender) limitFiles(size string) {
	ctx, cluster := s.Context(), filepath.Join(s.dir, postgres.ClusterFolder)
	conn := must(pgx.Connect(ctx, must(postgres.RunningURL(s.dir))))
	defer conn.Close(context.WithoutCancel(ctx))
	postmaster, _, _ := strings.Cut(string(must(os.ReadFile(filepath.Join(cluster, "data", "postmaster.pid")))), "\n")
	owner := must(os.Stat(cluster)).Sys().(*syscall.Stat_t)
	s.limitProcess(owner, must(strconv.Atoi(postmaster)), size)
	for _, pid := range must(pgx.CollectRows(must(conn.Query(ctx, `SELECT pid FROM pg_stat_activity`)), pgx.RowTo[int])) {
		s.limitProcess(owner, pid, size)
	}
}

// limitProcess acts as the process's owner, since root in a container may not limit another user.
func (s *spender) limitProcess(owner *syscall.Stat_t, pid int, size string) {
	cmd := exec.CommandContext(s.Context(), "prlimit", "--pid", strconv.Itoa(pid), "--fsize="+size+":")
	cmd.Dir, cmd.Env = "/", []string{"LC_ALL=C"}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}}
	}
	if output, err := cmd.CombinedOutput(); err != nil && !bytes.Contains(output, []byte("No such process")) {
		s.Fatalf("prlimit: %v: %s", err, output)
	}
}

func (s *spender) wantAllKept(admin *client.Client) {
	ctx := s.Context()
	for _, held := range s.holds {
		if a, err := admin.Attempt(ctx, held.Attempt.ID); err != nil || a.State != "pending" {
			s.Errorf("an acknowledged attempt is %q, %v; want it pending", a.State, err)
		}
	}
	if stored := must(admin.Attempts(ctx, api.AttemptQuery{Page: api.Page{Limit: new(200)}})).Attempts; len(stored) != len(s.holds) {
		s.Errorf("%d attempts are stored, and %d were acknowledged", len(stored), len(s.holds))
	}
	must(0, admin.Check(ctx, func(update api.CheckUpdate) error {
		if update.Difference != nil {
			s.Errorf("check: %+v", *update.Difference)
		}
		return nil
	}))
}
