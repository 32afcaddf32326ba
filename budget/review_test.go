package budget

import (
	"testing"
	"time"
)

func (w *world) review(d Decision, approve bool, want string) {
	w.t.Helper()
	_, err := w.Review(w.t.Context(), "admin", d.Attempt.Key, approve, "", w.processors)
	w.equal("review", reasonOf(err), want)
}

func TestApprovalStartsTheTokensLife(t *testing.T) {
	w := newWorld(t)
	w.limit(Limits{ReviewNewPayees: true})
	m := w.budget(1000)
	p := w.payment(100, m)
	p.Acceptance = "signed beforehand"
	waiting := w.present(p, ok)
	w.equal("state, token and receipt", []string{string(waiting.Attempt.State), waiting.Token, waiting.Acceptance}, []string{"review", "", ""})
	w.wantCounters(m, 0, 100, 1)
	w.settle(w.receipt(waiting.Attempt.References.SDHash, "psp", paid("pay")), "reference_unknown")

	w.lapseAfter(time.Hour)
	w.review(waiting, true, ok)
	w.review(waiting, true, ok)
	w.review(waiting, false, "409 wrong_state")
	approved := w.present(p, ok)
	w.equal("token's end", approved.Attempt.TokenExpiresAt, w.time().Add(tokenTTL))
	w.equal("receipt", approved.Acceptance, waiting.Attempt.ID+" accepted")
	w.redeem(approved, "psp", ok)
	w.wantState(w.hold(100), Pending)
	w.wantCounters(m, 0, 100, 1)
}

func TestOnlyPaidOrApprovedPayeesAreKnown(t *testing.T) {
	w := newWorld(t)
	w.attemptIn(Succeeded, w.payment(100).with(at("paid")))
	w.attemptIn(Failed, w.payment(100).with(at("declined")))
	w.attemptIn(Succeeded, w.payment(100).with(at("bob's"), from("bob")))
	w.limit(Limits{ReviewNewPayees: true})
	denied := w.present(w.payment(100).with(at("denied")), ok)
	w.review(denied, false, ok)
	w.review(denied, false, ok)
	w.review(denied, true, "409 wrong_state")
	for payee, want := range map[string]State{"paid": Pending, "declined": Review, "bob's": Review, "denied": Review} {
		w.wantState(w.present(w.payment(100).with(at(payee)), ok), want)
	}
	w.review(w.present(w.payment(100).with(at("paid")), ok), true, "409 wrong_state")
}

func TestReviewEndsWithItsMandateOrInADay(t *testing.T) {
	w := newWorld(t)
	w.limit(Limits{ReviewNewPayees: true})
	m := w.budget(1000)
	short := w.payment(100, m)
	short.Assessment.ExpiresAt = start.Add(time.Hour)
	first, second := w.present(short, ok), w.present(w.payment(100, m).with(at("stall")), ok)
	w.wait(time.Hour)
	w.review(first, true, "409 wrong_state") // even before the deadline has been applied
	w.wantState(first, Expired)
	w.lapseAfter(day - time.Hour - time.Second)
	w.wantState(second, Review)
	w.lapseAfter(time.Second)
	w.wantState(second, Expired)

	third := w.hold(100, m)
	w.revoke(m)
	w.wantState(third, Cancelled)
	w.wantCounters(m, 0, 0, 0)
}
