package budget

import (
	"testing"

	"github.com/mandated-ap2/mandated/mandate"
)

func respelled(p *Presentation) {
	p.Assessment.References.SDHash += "-2"
	p.Assessment.References.Presentation += "-2"
	p.Evidence.PaymentMandate += ", respelled"
}

func TestAResendGetsTheFirstAnswer(t *testing.T) {
	w := newWorld(t)
	m := w.budget(100)
	p := w.payment(100, m).with(at("stall"))
	want := w.present(p, ok)
	want.Resent = true
	w.revoke(m)
	w.leavesNoTrace(func() {
		w.equal("after revocation", w.present(p, ok), want)
		w.equal("after expiry", w.present(p.with(failing(mandate.StageValidity, mandate.Expired)), ok), want)
		w.present(p.with(by("another agent")), "409 other_client")
		w.present(p.with(by("another agent"), dryRun), "409 other_client")
		w.present(p.with(from("bob")), "409 other_account")
		w.wait(tokenTTL)
		want.Token = ""
		w.equal("after the token lapsed", w.present(p, ok), want)
	})
}

func TestAResendOfAnEndedAttemptHoldsNothing(t *testing.T) {
	w := newWorld(t)
	for _, state := range []State{Submitted, Unknown, Succeeded, Failed, Expired, Cancelled} {
		p := w.payment(w.serial.Load()+1, w.budget(1000))
		first := w.attemptIn(state, p)
		w.leavesNoTrace(func() {
			w.equal(string(state), w.present(p, ok), Decision{Attempt: w.stored(first), Resent: true, Acceptance: first.Acceptance})
		})
	}
}

func TestARefusalIsFinal(t *testing.T) {
	w := newWorld(t)
	m := w.budget(100)
	blocking, p := w.hold(100, m), w.payment(1, m)
	want := w.present(p, "budget_exceeded")
	want.Resent = true
	w.cancel(blocking, ok)
	w.equal("resend", w.present(p, "budget_exceeded"), want)
	w.present(p.with(dryRun), "budget_exceeded")
	w.present(p.with(from("bob")), "409 other_account")
}

func TestEachSpellingThatWasAnsweredNamesTheAttempt(t *testing.T) {
	w := newWorld(t)
	m := w.budget(1000)
	p := w.payment(100, m)
	other := p.with(respelled)
	w.equal("in one batch", w.presentTogether(p, other, other, p), []string{ok, ok, ok, ok})
	d := w.present(other, ok)
	w.equal("token", d.Token, w.present(p, ok).Token)
	w.wantCounters(m, 0, 100, 1)
	w.wantHistory(d, "attempt.pending", "reference.added")
	w.settle(w.receipt(other.Assessment.References.SDHash, "psp", paid("pay-1")), "applied")
	for _, form := range append(forms(p.Assessment.References), forms(other.Assessment.References)...) {
		w.settle(w.receipt(form, "psp", paid("pay-1")), "duplicate")
	}
}

func TestNoErrorIsSignedForABrokenCopyOfALiveAttempt(t *testing.T) {
	w := newWorld(t)
	const live = "409 attempt_live"
	for state, want := range map[State]string{
		Pending: live, Submitted: live, Unknown: live, Succeeded: live, Refused: ok, Failed: ok, Expired: ok, Cancelled: ok,
	} {
		a := w.attemptIn(state, w.payment(w.serial.Load()+1)).Attempt
		for _, chain := range []mandate.Identity{{IDs: []string{"another", a.ID}}, {References: mandate.References{JWT: a.References.JWT}}} {
			w.equal(string(state), reasonOf(w.MayRefuse(t.Context(), "alice", chain)), want)
		}
	}
	w.leavesNoTrace(func() { w.check(w.MayRefuse(t.Context(), "alice", mandate.Identity{IDs: []string{"unseen"}})) })
}
