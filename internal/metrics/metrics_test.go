package metrics_test

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/internal/metrics"
	"github.com/mandated-ap2/mandated/internal/pgtest"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type watched struct {
	*st.Service
	t       *testing.T
	metrics *metrics.Metrics
	server  *httptest.Server
}

func start(t *testing.T) watched {
	t.Parallel()
	m := metrics.New()
	s := st.StartWith(t, st.Options{Config: verifier.Config{Answered: m.CountDecision}})
	m.WatchService(s.Verifier, slog.New(slog.DiscardHandler))
	server := httptest.NewServer(m.Handler())
	t.Cleanup(server.Close)
	return watched{s, t, m, server}
}

func (w watched) scrape() string {
	reply, err := w.server.Client().Get(w.server.URL + metrics.Path)
	if err != nil {
		w.t.Fatal(err)
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	if err != nil || reply.StatusCode != http.StatusOK {
		w.t.Fatalf("scrape: %s, %v: %s", reply.Status, err, text)
	}
	return string(text)
}

// shows wants whole lines, each less its prefix.
func (w watched) shows(lines ...string) {
	w.t.Helper()
	text := w.scrape()
	for _, line := range lines {
		if !strings.Contains(text, "\nmandated_"+line+"\n") {
			w.t.Errorf("no %s in:\n%s", line, strings.Join(regexp.MustCompile(`(?m)^mandated_.*`).FindAllString(text, -1), "\n"))
		}
	}
}

func TestDecisionsAreCountedByReason(t *testing.T) {
	s := start(t)
	present := func(p api.Presentation, status int) { s.Agent.Post("/v1/presentations", p).Is(status) }
	open := s.Allow(60_00)
	order, dryRun := s.Order(open, 40_00), s.Order(open, 1_00)
	dryRun.DryRun = true
	present(order, http.StatusCreated)
	present(order, http.StatusOK)
	present(dryRun, http.StatusOK)
	present(s.Order(open, 40_00), http.StatusUnprocessableEntity)
	present(api.Presentation{PaymentMandate: "junk"}, http.StatusUnprocessableEntity)
	s.Admin.Put(st.Path("/v1/accounts", st.Account, "limits"), api.Limits{ReviewNewPayees: true}).Is(http.StatusOK)
	present(s.Order(open, 1_00), http.StatusAccepted)
	s.Admin.Put("/v1/pause", api.Pause{Paused: new(true)}).Is(http.StatusOK)
	present(s.Order(open, 1_00), http.StatusServiceUnavailable)
	s.shows(
		`decisions_total{outcome="accepted",reason=""} 1`, `decisions_total{outcome="resent",reason=""} 1`,
		`decisions_total{outcome="review",reason=""} 1`, `decisions_total{outcome="undecided",reason="paused"} 1`,
		`decisions_total{outcome="refused",reason="budget_exceeded"} 1`, `decisions_total{outcome="refused",reason="malformed"} 1`,
		`paused 1`,
	)
	if text := s.scrape(); strings.Contains(text, "batch_size_count 0\n") || strings.Contains(text, "batch_size_sum 0\n") {
		t.Error("no batch was counted")
	}
}

func TestGaugesFollowAPaymentWithNoReceipt(t *testing.T) {
	s := start(t)
	s.shows(`database_up 1`, `paused 0`, `unknown_attempts 0`, `open_exceptions 0`, `oldest_hold_age_seconds{state="pending"} 0`)
	open := s.Allow(60_00)
	held := s.Hold(open, 1_00)
	s.Advance(time.Minute)
	s.Hold(open, 2_00)
	s.shows(`oldest_hold_age_seconds{state="pending"} 60`)
	s.Redeem(held)
	s.Advance(time.Hour)
	s.shows(`unknown_attempts 1`, `oldest_hold_age_seconds{state="unknown"} 3660`, `oldest_hold_age_seconds{state="pending"} 0`, `open_exceptions 0`)
	s.Advance(verifier.DefaultMaxUnknownAge)
	s.shows(`unknown_attempts 1`, `open_exceptions 1`)
	s.Anonymous.Post("/v1/receipts", s.Paid(held, "pay-1")).Is(http.StatusOK)
	s.shows(`unknown_attempts 0`, `open_exceptions 0`, `oldest_hold_age_seconds{state="unknown"} 0`)
}

func TestAFailedReadIsNotAZero(t *testing.T) {
	s := start(t)
	s.Database.Cut()
	s.shows(`database_up 0`)
	text := s.scrape()
	for _, name := range []string{"paused", "unknown_attempts", "open_exceptions", "oldest_hold", "audit_log_lag"} {
		if strings.Contains(text, "mandated_"+name) {
			t.Errorf("%s has a value during an outage", name)
		}
	}
	if !strings.Contains(text, "mandated_ledger_queue_depth") {
		t.Error("the outage hides the replica's own metrics")
	}
	s.Database.Mend()
	s.Eventually("the database is read again", func() bool { return strings.Contains(s.scrape(), "mandated_database_up 1") })
}

func TestAlertsAndDocsNameRealMetrics(t *testing.T) {
	s := start(t)
	s.metrics.TimeRequest(http.MethodGet, "/livez", http.StatusOK, time.Millisecond)
	s.metrics.WatchCertificate(time.Now)
	text := s.scrape()
	for _, file := range []string{"deploy/alerts.yml", "monitoring.md"} {
		page, err := os.ReadFile("../../docs/" + file)
		names := regexp.MustCompile(`mandated_\w+`).FindAllString(string(page), -1)
		if len(names) == 0 {
			t.Fatalf("%s names no metric: %v", file, err)
		}
		for _, name := range names {
			if !regexp.MustCompile(`(?m)^(# TYPE )?` + name + `[ {]`).MatchString(text) {
				t.Errorf("%s names %s, which is not served", file, name)
			}
		}
	}
}

func BenchmarkAPresentationsMetrics(b *testing.B) {
	m := metrics.New()
	for b.Loop() {
		m.CountDecision(verifier.Accepted, "")
		m.TimeRequest(http.MethodPost, "/v1/presentations", http.StatusCreated, time.Millisecond)
	}
}
