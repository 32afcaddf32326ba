package budget

import "testing"

func TestARestoreDoubtsWhatHoldsMoneyAndRevivesNothing(t *testing.T) {
	w := newWorld(t)
	m := w.budget(100)
	ending, redeemed, waiting := w.hold(1, m), w.hold(2, m), w.hold(4, m)
	w.together( // the restore lists all three as pending, and then finds that two have moved
		func() { w.cancel(ending, ok) },
		func() { w.redeem(redeemed, "psp", ok) },
		func() { w.check(w.DoubtRestored(t.Context(), "restore", "")) },
	)
	w.wantState(ending, Cancelled)
	for _, d := range []Decision{redeemed, waiting} {
		w.wantState(d, Unknown)
		w.redeem(d, "psp", "409 token_spent")
	}
	w.wantCounters(m, 0, 2+4, 2)
}
