package budget

import (
	"log/slog"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/internal/pgtest"
	"github.com/mandated-ap2/mandated/mandate"
)

func (w *world) totals(account string) []Total {
	w.t.Helper()
	totals, err := w.Totals(w.t.Context(), account, start.Add(-day))
	w.check(err)
	return totals
}

func TestTotalsAreTheSameOnceFolded(t *testing.T) {
	w := newWorld(t)
	m := w.budget(1000)
	for i, state := range []State{Succeeded, Failed, Unknown, Submitted, Pending} {
		w.attemptIn(state, w.payment(1<<i, m))
	}
	w.present(w.payment(1000, m), string(mandate.BudgetExceeded))
	today := start.Truncate(day)
	want := []Total{
		{dayOfHolds, Pending, "EUR", 2, 24}, {dayOfHolds, Unknown, "EUR", 1, 4},
		{today, Succeeded, "EUR", 1, 1}, {today, Refused, "budget_exceeded", 1, 0},
	}
	compare := func(when string) {
		w.equal("all totals "+when, w.totals(""), want)
		w.equal("alice's totals "+when, w.totals("alice"), want)
		w.equal("bob's totals "+when, len(w.totals("bob")), 0)
		stored, err := w.Mandate(t.Context(), m.id)
		w.check(err)
		w.equal("the mandate's first event "+when, stored.FirstSeq, int64(2))
	}
	compare("as appended")
	w.check(w.FoldTotals(t.Context()))
	compare("once folded")
}

func TestABatchsChangeCannotOverflow(t *testing.T) {
	var changes totalChanges
	for range 2000 {
		changes.count(&Attempt{State: Pending, Amount: mandate.Amount{Minor: mandate.MaxMinor, Currency: "EUR"}}, +1)
	}
	var count int64
	for _, change := range changes.rows {
		if count += change.count; change.minor/mandate.MaxMinor != change.count {
			t.Errorf("%d payments add up to %d", change.count, change.minor)
		}
	}
	if count != 2000 {
		t.Errorf("counted %d", count)
	}
}

// A million attempts, 2% of them held. One mandate has a tenth of them, and a sub-agent's a few of those.
const millionAttempts = `
INSERT INTO attempts
SELECT CASE WHEN n <= 1e5 THEN 'big' ELSE 'a' || n % 1000 END, 'id' || n, n, now() - (1e6 - n) * interval '2s', 'agent', 't' || n, '', 'shop', 100, 'EUR',
       ARRAY[CASE WHEN n <= 1e5 THEN 'root' ELSE 'm' || n % 1000 END],
       CASE n % 100 WHEN 0 THEN 'pending' WHEN 1 THEN 'unknown' ELSE 'succeeded' END, false, NULL, '', 'p' || n, '{}'
FROM generate_series(1, 1000000) n;
INSERT INTO events
SELECT 'big', n, now(), 'attempt.pending', 'agent', '', CASE n % 1000 WHEN 1 THEN '{root,sub}' ELSE '{root}' END::text[],
       format('{"counters":[{"settled":%s},{"settled":%1$s}]}', n)::json, '', ''
FROM generate_series(1, 300000) n;
INSERT INTO accounts (account, last_seq, unknown) VALUES ('big', 300000, 0);
INSERT INTO exceptions SELECT 'a' || n % 1000, 'e' || n, 'late_success', now(), 'id' || n, 'r' || n, '', NULL, '' FROM generate_series(1, 50000) n;
INSERT INTO totals SELECT CASE n WHEN 1000 THEN '' ELSE 'a' || n END, current_date - d, 'succeeded', 'EUR', 1, 100 FROM generate_series(0, 1000) n, generate_series(0, 60) d;
ANALYZE`

func BenchmarkConsoleReads(b *testing.B) {
	ctx, pool := b.Context(), pgtest.Pool(b)
	if _, err := pool.Exec(ctx, millionAttempts); err != nil {
		b.Fatal(err)
	}
	l := Open(pool, Config{Now: time.Now, Log: slog.New(slog.DiscardHandler)})
	defer l.Close()
	run := func(name string, read func() (any, error)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := read(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	for _, account := range []string{"", "big", "a7"} {
		run("totals/"+account, func() (any, error) { return l.Totals(ctx, account, time.Now().Add(-30*day)) })
		run("holds/"+account, func() (any, error) { return l.Oldest(ctx, account, 8, Review, Pending, Submitted, Unknown) })
		run("exceptions/"+account, func() (any, error) { return l.CountOpenExceptions(ctx, account, 1001) })
		run("search attempts/"+account, func() (any, error) { return l.AttemptsMatching(ctx, account, "p5007", 51) })
		run("search exceptions/"+account, func() (any, error) { return l.ExceptionsMatching(ctx, account, "r5007", 51) })
	}
	for id, parents := range map[string][]string{"root": nil, "sub": {"root"}} {
		run("spending/"+id, func() (any, error) {
			readings, _, err := l.Spending(ctx, &Mandate{Key: Key{"big", id}}, Origin{ParentIDs: parents})
			return readings, err
		})
	}
}
