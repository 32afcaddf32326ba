package httpapi_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func (m *market) sql(statement string) {
	m.t.Helper()
	if _, err := m.Database.Pool.Exec(m.t.Context(), statement); err != nil {
		m.t.Fatal(err)
	}
}

// crashAt pays on a replica that gets as far as a write that the database rejects, and then dies holding its lease.
func (m *market) crashAt(table, rejected string, q api.Quote) {
	m.t.Helper()
	m.sql(fmt.Sprintf(`ALTER TABLE %s ADD CONSTRAINT crash CHECK (NOT (%s)) NOT VALID`, table, rejected))
	doomed := m.Replica()
	_, _ = doomed.Verifier.PayQuote(m.t.Context(), verifier.Caller{Role: api.Agent, Client: st.AgentID}, q.ID, m.sign(quoted(q))) // the answer is lost
	m.Eventually("the write is rejected", func() bool { return strings.Contains(doomed.Log.String()+m.Log.String(), `constraint \"crash`) })
	doomed.Database.Cut()
	doomed.Stop()
	doomed.Verifier.Close()
}

// mend lets the write through, and has the dead replica's lease run out soon.
func (m *market) mend(table string) {
	m.sql(`ALTER TABLE ` + table + ` DROP CONSTRAINT crash`)
	m.sql(`UPDATE quotes SET leased_until = now() + '1 s', due_at = now() + '1 s'`)
}

func TestAnotherReplicaFinishesAQuoteAfterACrashAtEachStep(t *testing.T) {
	for _, step := range []struct{ before, table, rejected string }{
		{"the presentation", "attempts", "true"},
		{"the token is stored", "quotes", "token <> ''"},
		{"the receipt is applied", "attempts", "state = 'succeeded'"},
		{"the quote is finished", "quotes", "due_at IS NULL"},
	} {
		t.Run("before "+step.before, func(t *testing.T) {
			m := startMarketWith(t, verifier.Config{PayWait: time.Millisecond})
			q := m.quote()
			m.crashAt(step.table, step.rejected, q)
			m.mend(step.table)
			paid := m.await(q, "succeeded")
			m.awaitLastTurn()
			equal(t, "attempts", attemptIDs(m.Auditor.Get("/v1/attempts")), []string{paid.AttemptID})
			m.charged(1)
		})
	}
}

func TestAnotherReplicaFinishesAQuoteThatWasWithTheMerchant(t *testing.T) {
	for _, charged := range []bool{false, true} {
		t.Run(fmt.Sprint("charged ", charged), func(t *testing.T) {
			m := startMarketWith(t, verifier.Config{PayWait: time.Millisecond})
			var arrived atomic.Bool
			release := m.shop.Hang()
			if !charged {
				m.completeWith(func(http.ResponseWriter, *http.Request) {
					arrived.Store(true)
					panic(http.ErrAbortHandler)
				})
			}
			doomed, q := m.Replica(), m.quote()
			doomed.Agent.Post(payPath(q), m.sign(quoted(q))).Is(http.StatusOK)
			m.Eventually("the merchant has the token", func() bool { return arrived.Load() || len(m.shop.Charges()) > 0 })
			doomed.Stop()
			doomed.Verifier.Close()
			m.serveShop(m.shop)
			release()
			m.await(q, "succeeded")
			m.charged(1)
		})
	}
}

func TestATokenThatLapsedInACrashIsNeverSent(t *testing.T) {
	m := startMarketWith(t, verifier.Config{PayWait: time.Millisecond})
	processor := m.Cast.Processor.Party()
	processor.Redeems = false
	m.Admin.Put("/v1/parties/"+st.ProcessorID, processor).Is(http.StatusOK)
	q := m.quote()
	m.crashAt("quotes", "token <> ''", q)
	m.Advance(verifier.DefaultTokenTTL)
	m.mend("quotes")
	m.awaitLastTurn()
	m.await(q, "unknown")
	equal(t, "posts", m.shop.Posts(), 0)
}
