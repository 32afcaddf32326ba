package client_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

// A fault is what a gateway does with one request.
type fault func(w http.ResponseWriter, r *http.Request, service http.Handler)

func loseReply(_ http.ResponseWriter, r *http.Request, service http.Handler) {
	service.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

func redirect(w http.ResponseWriter, r *http.Request, _ http.Handler) {
	http.Redirect(w, r, "/v1/presentations", http.StatusTemporaryRedirect)
}

func answer(status int, reason, retryAfter string) fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(status)
		_ = json.MarshalWrite(w, api.NewProblem(status, reason, "from the gateway"))
	}
}

// through returns a client whose sends meet each fault in turn and then the service, and their count.
func through(t *testing.T, s *servicetest.Service, key string, faults ...fault) (*client.Client, func() int) {
	service := httputil.NewSingleHostReverseProxy(must(url.Parse(s.URL)))
	var mu sync.Mutex
	var bodies []string
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body := must(io.ReadAll(r.Body))
		bodies, r.Body = append(bodies, string(body)), io.NopCloser(bytes.NewReader(body))
		equal(t, "resent body", string(body), bodies[0])
		if len(bodies) <= len(faults) {
			faults[len(bodies)-1](w, r, service)
			return
		}
		service.ServeHTTP(w, r)
	}))
	t.Cleanup(gateway.Close)
	return connect(gateway.URL, key), func() int { mu.Lock(); defer mu.Unlock(); return len(bodies) }
}

func TestPresentThroughFaults(t *testing.T) {
	s := servicetest.Start(t)
	const tooLong = "3600"
	paused := answer(503, "paused", tooLong)
	for name, c := range map[string]struct {
		faults []fault
		cents  int64
		want   string
		sends  int
	}{
		"lost acceptance":      {[]fault{loseReply}, 10_00, "ok", 2},
		"lost refusal":         {[]fault{loseReply}, 70_00, "budget_exceeded", 2},
		"busy":                 {[]fault{answer(429, "slow_down", "0"), answer(500, "internal", "")}, 10_00, "ok", 3},
		"paused":               {[]fault{paused}, 10_00, "paused", 1},
		"paused until a date":  {[]fault{answer(503, "paused", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat))}, 10_00, "paused", 1},
		"lost, then paused":    {[]fault{loseReply, paused}, 10_00, "unknown", 2},
		"lost, then shut out":  {[]fault{loseReply, answer(401, "unauthorized", "")}, 10_00, "unknown", 2},
		"commit not confirmed": {[]fault{answer(503, "unavailable", tooLong)}, 10_00, "unknown", 1},
		"redirected":           {[]fault{redirect}, 10_00, "unknown", 1},
	} {
		agent, sends := through(t, s, s.Agent.Key, c.faults...)
		decision, err := agent.Present(t.Context(), s.Order(s.Allow(60_00), c.cents))
		equal(t, name+": outcome", outcome(err), c.want)
		equal(t, name+": sends", sends(), c.sends)
		if err == nil {
			budget := must(connect(s.URL, s.Agent.Key).Mandate(t.Context(), decision.Attempt.MandateIDs[0])).Budget
			equal(t, name+": held", budget.Reserved, c.cents)
		}
	}
}

func TestKeysThroughFaults(t *testing.T) {
	s, ctx := servicetest.Start(t), t.Context()
	direct := connect(s.URL, s.Admin.Key)
	before := must(direct.Keys(ctx, api.Page{})).Keys
	admin, sends := through(t, s, s.Admin.Key, answer(503, "overloaded", "0"), loseReply)
	_, err := admin.CreateKey(ctx, api.KeySettings{Role: api.Auditor, Client: "firm"})
	equal(t, "creating", outcome(err), "unknown")
	equal(t, "sends", sends(), 2)
	equal(t, "keys", len(must(direct.Keys(ctx, api.Page{})).Keys), len(before)+1)

	admin, _ = through(t, s, s.Admin.Key, loseReply)
	equal(t, "deleting", outcome(admin.DeleteKey(ctx, s.Auditor.KeyID)), "ok")
}

func TestCancelledInFlight(t *testing.T) {
	s := servicetest.Start(t)
	for dryRun, want := range map[bool]string{false: "unknown", true: "failed"} {
		ctx, cancel := context.WithCancel(t.Context())
		agent, _ := through(t, s, s.Agent.Key, func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
			cancel()
			<-r.Context().Done()
		})
		_, err := agent.Present(ctx, api.Presentation{PaymentMandate: "a", DryRun: dryRun})
		equal(t, "outcome", outcome(err), want)
		equal(t, "cancelled", errors.Is(err, context.Canceled), true)
	}
}

func TestRefusedConnectionIsNotUnknown(t *testing.T) {
	gone := httptest.NewServer(http.NotFoundHandler())
	gone.Close()
	agent := must(client.New(client.Config{URL: gone.URL, Timeout: 300 * time.Millisecond}))
	_, err := agent.Present(t.Context(), api.Presentation{PaymentMandate: "a"})
	equal(t, "outcome", outcome(err), "failed")
}
