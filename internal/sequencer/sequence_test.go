package sequencer_test

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/internal/auditlog"
	"github.com/mandated-ap2/mandated/internal/pgtest"
	"github.com/mandated-ap2/mandated/internal/sequencer"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/mandate"
)

// A rig is a log with no service, so that a test decides what can be read at each round.
type rig struct {
	*sequencer.Log
	t    testing.TB
	pool *pgxpool.Pool
}

func newRig(t testing.TB) rig {
	pool := pgtest.Pool(t)
	return rig{must(sequencer.Open(t.Context(), pool)), t, pool}
}

func (r rig) exec(sql string, args ...any) { must(r.pool.Exec(r.t.Context(), sql, args...)) }

func (r rig) store(account string, first, last int) {
	r.exec(`INSERT INTO events SELECT $1, seq, now(), 'account.put', 'admin', '', '{}', '{}', '', '' FROM generate_series($2::int, $3::int) seq`, account, first, last)
}

func (r rig) queue(events int, accounts []string, lastSeqs ...int64) {
	r.exec(`INSERT INTO log_queue (at, events, accounts, last_seqs) VALUES (now(), $1, $2, $3)`, events, accounts, lastSeqs)
}

func (r rig) sequences(wantLogged, wantQueued int64) {
	r.t.Helper()
	must(0, r.Sequence(r.t.Context()))
	var queued int64
	must(0, r.pool.QueryRow(r.t.Context(), `SELECT count(*) FROM log_queue`).Scan(&queued))
	if logged := must(r.Head(r.t.Context())).Size; logged != wantLogged || queued != wantQueued {
		r.t.Fatalf("%d events are logged and %d batches queued, want %d and %d", logged, queued, wantLogged, wantQueued)
	}
}

func TestABatchStaysQueuedUntilAllOfItCanBeRead(t *testing.T) {
	r := newRig(t)
	r.queue(3, []string{"a", "b"}, 2, 1)
	r.sequences(0, 1)
	r.store("b", 1, 1)
	r.sequences(1, 1)
	r.store("a", 1, 1)
	r.sequences(2, 1)
	if lag := must(r.Lag(t.Context(), time.Now().Add(time.Hour))); lag == 0 {
		t.Error("the waiting batch does not show as lag")
	}
	r.store("a", 2, 2)
	r.sequences(3, 0)
	_, entries, err := r.Prove(t.Context(), "a", []int64{2, 1})
	if err != nil || entries[0].Index != 2 || entries[1].Index != 1 {
		t.Errorf("got %+v, %v", entries, err)
	}
}

func TestBatchesThatNeverCompleteHoldUpNobody(t *testing.T) {
	const stuck = 1001 // more than a round takes
	r := newRig(t)
	r.exec(`INSERT INTO log_queue (at, events, accounts, last_seqs) SELECT now(), 1, ARRAY['lost' || i], '{1}' FROM generate_series(1, $1::int) i`, stuck)
	r.store("a", 1, 2)
	r.queue(2, []string{"a"}, 2)
	r.sequences(2, stuck)
	r.sequences(2, stuck)
}

func TestAnEventDeletedBeforeItIsLoggedIsNamed(t *testing.T) {
	s := st.Start(t)
	r := rig{t: t, pool: s.Database.Pool}
	r.store("bob", 1, 1)
	r.queue(2, []string{"bob"}, 2)
	wantAllLogged(t, s)
	r.store("bob", 3, 3)
	r.queue(1, []string{"bob"}, 3)
	wantAudit(t, s, exportOf(s), nil, `^numbering: account "bob" skips event 2\n$`)
	s.Auditor.Get("/v1/log/inclusion?account=bob&seq=2").Problem(http.StatusNotFound, "not_found")
	s.Auditor.Get("/v1/log/inclusion?account=bob&seq=3").Is(http.StatusOK)
}

func TestRunsCrossRoundsAndPages(t *testing.T) {
	s := st.Start(t)
	r := rig{t: t, pool: s.Database.Pool}
	for _, account := range []string{"d", "c", "b", "a"} {
		r.store(account, 1, 1700)
		r.queue(1700, []string{account}, 1700)
	}
	wantAllLogged(t, s)
}

func TestTheReplicaThatIsLeftSequencesUnasked(t *testing.T) {
	s := st.Start(t)
	left := s.Replica()
	s.Stop()
	s.Verifier.Close()
	r := rig{must(sequencer.Open(t.Context(), left.Database.Pool)), t, left.Database.Pool}
	r.store("bob", 1, 1)
	r.queue(1, []string{"bob"}, 1)
	left.Eventually("the queue is empty", func() bool { return must(r.Lag(t.Context(), time.Now().Add(time.Hour))) == 0 })
	var leaves []string
	must(0, r.Export(t.Context(), must(r.Head(t.Context())).Size, func(page []auditlog.Line) error {
		for _, line := range page {
			leaves = append(leaves, line.Leaf)
		}
		return nil
	}))
	if !slices.ContainsFunc(leaves, func(leaf string) bool { return strings.HasPrefix(leaf, `{"account":"bob","seq":1,`) }) {
		t.Errorf("the log has %q", leaves)
	}
}

func TestARoundThatCanNeverBeStoredIsDamage(t *testing.T) {
	r := newRig(t)
	r.exec(`INSERT INTO log_rounds VALUES (0, 0, '')`)
	r.store("a", 1, 1)
	r.queue(1, []string{"a"}, 1)
	if err := r.Sequence(t.Context()); !errors.Is(err, sequencer.ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

func TestWhatIsProvenAtOnceIsBounded(t *testing.T) {
	r := newRig(t)
	r.store("a", 1, 2)
	r.exec(`UPDATE events SET payment_mandate = repeat('m', 9 << 20)`)
	r.queue(2, []string{"a"}, 2)
	_, _, err := r.Prove(t.Context(), "a", []int64{1, 2})
	if refusal, ok := errors.AsType[*mandate.Refusal](err); !ok || refusal.Reason != mandate.TooLarge {
		t.Errorf("got %v", err)
	}
}

// BenchmarkSequence has its worst case: rounds in which each event is of another account.
func BenchmarkSequence(b *testing.B) {
	const events = 20_000
	for b.Loop() {
		b.StopTimer()
		r := newRig(b)
		r.exec(`INSERT INTO events SELECT 'a' || i, 1, now(), 'account.put', 'admin', '', '{}', json_build_object('note', repeat('n', 700)), repeat('m', 1600), ''
			FROM generate_series(1, $1::int) i`, events)
		r.exec(`INSERT INTO log_queue (at, events, accounts, last_seqs)
			SELECT now(), count(*), array_agg('a' || i), array_agg(1) FROM generate_series(1, $1::int) i GROUP BY i / 100`, events)
		b.StartTimer()
		r.sequences(events, 0)
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*events), "µs/event")
}
