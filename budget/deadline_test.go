package budget

import (
	"testing"
	"time"
)

func TestInquiriesBackOffAndEndInAnException(t *testing.T) {
	w := newWorld(t)
	other := w.replica(w.pool)
	d := w.attemptIn(Submitted, w.payment(100))
	w.wait(receiptTimeout)
	since := w.time()
	var turns []time.Duration
	for w.time().Sub(since) < day {
		w.wantPurchase(d, InFlight)
		for _, l := range []*Ledger{w.Ledger, other} {
			w.check(l.Lapse(t.Context(), w.processors, func(Attempt) { turns = append(turns, w.time().Sub(since)) }))
		}
		w.waitTill(w.stored(d).Deadline)
	}
	w.equal("first turns", turns[:4], []time.Duration{0, 2 * time.Second, 4 * time.Second, 8 * time.Second})
	w.equal("last wait", turns[len(turns)-1]-turns[len(turns)-2], time.Hour)

	w.lapseAfter(0)
	w.lapseAfter(time.Hour)
	w.wantPurchase(d, InFlight, UnknownTooLong)
	w.report(d, paid("pay"), Applied)
	w.wantPurchase(d, Paid)
}
