package webhook_test

import (
	"log/slog"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/internal/pgtest"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/internal/webhook"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// replica returns what another replica does at each tick, run to its end.
func replica(t testing.TB, s *st.Service) func() {
	d := webhook.NewDispatcher(pgtest.Connect(t, s.Database.URL), s.Clock.Now, slog.New(slog.DiscardHandler))
	return func() {
		if err := d.Dispatch(t.Context()); err != nil {
			t.Error(err)
		}
		d.Wait()
	}
}

func TestBackOffEndsAfterThreeDaysAndAnAdminRetries(t *testing.T) {
	s := start(t)
	r, tick, began := receive(t, s, "down", http.StatusTemporaryRedirect, "attempt.pending"), replica(t, s), s.Clock.Now()
	s.Hold(s.Allow(60_00), 1_00)
	var failure api.WebhookFailure
	for try := 1; try <= 10; try++ {
		s.Eventually("the try has failed", func() bool {
			tick()
			for _, failure = range r.failures("").Failures {
				return failure.Tries == try
			}
			return false
		})
		if failure.NextTryAt != nil {
			s.Clock.Advance(failure.NextTryAt.Sub(s.Clock.Now()) - time.Second)
			tick()
			equal(t, "calls before the next is due", len(r.got()), try)
			s.Clock.Advance(time.Second)
		}
	}
	if took := failure.TriedAt.Sub(began); took < 75*time.Hour || took > 84*time.Hour {
		t.Errorf("the tries took %v", took)
	}
	equal(t, "outcome", failure.State+": "+failure.Error, "failed: the receiver answered 307")
	equal(t, "failing", len(r.failures("?state=failing").Failures), 0)
	equal(t, "failed", len(r.failures("?state=failed").Failures), 1)
	s.Clock.Advance(1000 * time.Hour)
	tick()

	r.status.Store(http.StatusNoContent)
	equal(t, "retried", st.Read[api.WebhookRetried](s.Admin.Post(r.path+"/retry", nil)).Retried, 1)
	awaitEmpty(t, s)
	calls := r.got()
	equal(t, "calls", len(calls), 11)
	for _, c := range calls {
		equal(t, "message", c.header.Get("webhook-id")+string(c.body), failure.MessageID+string(calls[0].body))
	}
	equal(t, "timestamp", calls[10].header.Get("webhook-timestamp"), strconv.FormatInt(s.Clock.Now().Unix(), 10))
}

func TestFailuresArePagedAndRetriedSingly(t *testing.T) {
	s := start(t)
	r := receive(t, s, "down", http.StatusInternalServerError)
	r.fill(t, 3)
	s.Eventually("all have failed", func() bool { return len(r.failures("").Failures) == 3 })
	r.status.Store(http.StatusOK)
	equal(t, "retried", st.Read[api.WebhookRetried](s.Admin.Post(r.path+"/retry", api.WebhookRetry{MessageID: "msg_2"})).Retried, 1)
	s.Eventually("one is delivered", func() bool { return rows(t, s, "outbox") == 2 })
	first := r.failures("?limit=1")
	second := r.failures("?limit=1&cursor=" + *first.Next)
	equal(t, "pages", []any{first.Failures[0].MessageID, second.Failures[0].MessageID, second.Next == nil}, []any{"msg_1", "msg_3", true})
}

func TestAStuckReceiverHoldsUpNobodyElse(t *testing.T) {
	s := start(t)
	stuck, quick := receive(t, s, "stuck", hang), receive(t, s, "quick", http.StatusOK)
	stuck.fill(t, 1000)
	stuck.await(64)
	s.Redeem(s.Hold(s.Allow(60_00), 1_00))
	quick.await(2)
	equal(t, "calls in flight", len(stuck.got()), 64)
}

func TestAnotherReplicaTakesOverWhenALeaseEnds(t *testing.T) {
	s := start(t)
	r, tick := receive(t, s, "books", hang), replica(t, s)
	r.fill(t, 1)
	r.await(1)
	r.status.Store(http.StatusOK)
	s.Clock.Advance(59 * time.Second)
	tick()
	equal(t, "calls during the lease", len(r.got()), 1)
	s.Clock.Advance(time.Second)
	tick()
	equal(t, "calls and rows", []int{len(r.got()), rows(t, s, "outbox")}, []int{2, 0})
}

func TestAShutdownHandsMessagesBackUncounted(t *testing.T) {
	s := start(t)
	r := receive(t, s, "books", hang)
	r.fill(t, 100)
	r.await(64)
	s.Verifier.Close()
	equal(t, "messages with a try counted", rows(t, s, "outbox WHERE tries > 0"), 0)
	r.status.Store(http.StatusOK)
	replica(t, s)()
	equal(t, "left", rows(t, s, "outbox"), 0)
}

func TestReplicasSendEachMessageOnce(t *testing.T) {
	const messages = 3000
	s := start(t)
	r, done := receive(t, s, "books", http.StatusOK), make(chan bool)
	ticks := []func(){replica(t, s), replica(t, s), replica(t, s)}
	r.fill(t, messages)
	for _, tick := range ticks {
		go func() { tick(); done <- true }()
	}
	for range ticks {
		<-done
	}
	awaitEmpty(t, s)
	ids := map[string]bool{}
	for _, c := range r.got() {
		ids[c.header.Get("webhook-id")] = true
	}
	equal(t, "calls and messages", []int{len(r.got()), len(ids)}, []int{messages, messages})
}

func BenchmarkDelivery(b *testing.B) {
	s := st.StartWith(b, st.Options{Unchecked: true})
	r := receive(b, s, "books", http.StatusOK)
	s.Verifier.Close()
	r.fill(b, b.N)
	tick := replica(b, s)
	b.ResetTimer()
	tick()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "messages/s")
	equal(b, "left", rows(b, s, "outbox"), 0)
}
