package budget

import (
	"errors"
	"slices"
	"testing"
	"time"
)

const wrongState = "409 wrong_state"

func TestOnlyAPendingAttemptCanBeCancelled(t *testing.T) {
	w := newWorld(t)
	for _, state := range []State{Refused, Submitted, Unknown, Succeeded, Failed, Expired} {
		d := w.attemptIn(state, w.payment(w.serial.Load()+1))
		w.leavesNoTrace(func() { w.cancel(d, wrongState) })
	}
	d := w.attemptIn(Cancelled, w.payment(1000))
	w.leavesNoTrace(func() { w.cancel(d, ok) })
	w.equal("receipt", w.stored(d).Ending.Receipt, d.Attempt.ID+" cancelled")
	d.Attempt.Account = "bob"
	w.cancel(d, ErrNotFound.Error())
}

func TestTimeAloneNeverFreesMoneyThatMayHaveMoved(t *testing.T) {
	w := newWorld(t)
	type setup struct{ credential, redeems bool }
	apply := func(s setup) {
		w.processors.lax = !s.redeems
		w.enrol("alice", map[bool]map[string]string{true: {AnyProcessor: "pm_alice"}, false: {}}[s.credential])
	}
	safe := setup{true, true}
	for _, c := range [][2]setup{{{false, true}, safe}, {{true, false}, safe}, {safe, {false, true}}, {safe, {true, false}}} {
		m := w.budget(1000)
		apply(c[0])
		d := w.hold(w.serial.Load(), m)
		apply(c[1])
		w.cancel(d, wrongState)
		w.lapseAfter(tokenTTL)
		w.lapseAfter(400 * day)
		w.wantHistory(d, "attempt.pending", "attempt.unknown", "exception.opened")
		w.wantCounters(m, 0, d.Attempt.Amount.Minor, 1)
	}
}

func TestDeadlinesApplyOnTime(t *testing.T) {
	w := newWorld(t)
	m := w.budget(100)
	unredeemed, redeemed := w.hold(10, m), w.hold(20, m)
	w.wait(time.Minute)
	w.redeem(redeemed, "psp", ok)
	w.leavesNoTrace(func() { w.lapseAfter(tokenTTL - time.Minute - time.Microsecond) })
	w.lapseAfter(time.Microsecond)
	w.wantState(unredeemed, Expired)
	w.equal("receipt", w.stored(unredeemed).Ending.Receipt, unredeemed.Attempt.ID+" token_expired")
	w.leavesNoTrace(func() { w.lapseAfter(receiptTimeout - tokenTTL + time.Minute - time.Microsecond) })
	w.lapseAfter(time.Microsecond)
	w.wantState(redeemed, Unknown)
	w.wantCounters(m, 0, 20, 1)
}

func TestAResolutionEndsOnlyASubmittedOrUnknownAttempt(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct {
		from    State
		outcome Outcome
		want    string
		to      State
	}{
		{Submitted, paid("pay-1"), ok, Succeeded},
		{Submitted, declined, ok, Failed},
		{Unknown, paid("pay-1"), ok, Succeeded},
		{Unknown, declined, ok, Failed},
		{Succeeded, paid("pay-1"), ok, Succeeded},
		{Succeeded, paid("pay-2"), wrongState, Succeeded},
		{Succeeded, declined, wrongState, Succeeded},
		{Failed, paid("pay-1"), wrongState, Failed},
		{Pending, declined, wrongState, Pending},
		{Expired, declined, wrongState, Expired},
		{Refused, paid("pay-1"), wrongState, Refused},
	} {
		d := w.attemptIn(c.from, w.payment(1, w.budget(1)))
		for range 2 {
			_, err := w.Resolve(t.Context(), "admin", d.Attempt.Key, c.outcome, "asked the bank")
			w.equal("resolving "+string(c.from), reasonOf(err), c.want)
			w.wantState(d, c.to)
		}
	}
}

func TestRevokingStopsAMandateAndWhatWasDelegatedFromIt(t *testing.T) {
	w := newWorld(t)
	user, left, right := w.budget(1000), w.budget(1000), w.budget(1000)
	onLeft, onRight := w.hold(1, user, left), w.hold(2, user, right)
	submitted, unguarded := w.attemptIn(Submitted, w.payment(4, user)), w.present(w.payment(8, user).with(at("stall")), ok)

	w.revoke(left)
	w.equal("reason", string(w.stored(onLeft).Ending.Reason), "mandate_revoked")
	w.wantState(onRight, Pending)
	w.present(w.payment(1, user, left, w.budget(1)), "mandate_revoked")
	w.hold(16, user, right)

	w.equal("reserved", w.revoke(user).Reserved, int64(12))
	w.leavesNoTrace(func() { w.revoke(user) })
	w.wantState(onRight, Cancelled)
	w.wantState(unguarded, Pending)
	w.present(w.payment(1, user, right), "mandate_revoked")
	w.report(submitted, paid("pay-1"), Applied)
}

func TestAMandateCanBeRevokedBeforeItIsSeen(t *testing.T) {
	w := newWorld(t)
	user, unseen := w.budget(100), w.budget(100)
	w.equal("revoked", w.revoke(unseen).Revoked, true)
	w.present(w.payment(1, unseen), "mandate_revoked")
	w.present(w.payment(1, user, unseen).with(from("bob")), "mandate_revoked")
	_, err := w.Mandate(t.Context(), user.id)
	w.equal("a refusal makes no mandate", errors.Is(err, ErrNotFound), true)
}

func TestRevocationAndDeadlinesReachMoreAttemptsThanOneBatch(t *testing.T) {
	w := newWorld(t)
	const n = maxBatch + 10
	revoked, lapsing := w.budget(n), w.budget(n)
	var payments []Presentation
	for range n {
		payments = append(payments, w.payment(1, revoked), w.payment(1, lapsing))
	}
	w.equal("verdicts", slices.Compact(w.presentTogether(payments...)), []string{ok})
	w.revoke(revoked)
	w.wantCounters(revoked, 0, 0, 0)
	w.wantCounters(lapsing, 0, n, n)
	w.lapseAfter(tokenTTL)
	w.wantCounters(lapsing, 0, 0, 0)
}
