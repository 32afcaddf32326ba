package budget

import (
	"errors"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

// reasonOf puts any answer in a word: ok, a refusal's reason, or a conflict's after "409 ".
func reasonOf(err error) string {
	if refusal, is := errors.AsType[*mandate.Refusal](err); is {
		return string(refusal.Reason)
	}
	if c, is := errors.AsType[*Conflict](err); is {
		return "409 " + c.Reason
	}
	if err != nil {
		return err.Error()
	}
	return ok
}

func verdict(d Decision, err error) string {
	if d.Attempt.State == Refused {
		return string(d.Attempt.Ending.Reason)
	}
	return reasonOf(err)
}

func (w *world) present(p Presentation, want string) Decision {
	w.t.Helper()
	d, err := w.Reserve(w.t.Context(), p)
	if got := verdict(d, err); got != want {
		w.t.Fatalf("presenting %s: got %s (%s), want %s", p.Assessment.ID, got, d.Attempt.Ending.ErrorDescription, want)
	}
	return d
}

func (w *world) hold(amount int64, chain ...open) Decision {
	w.t.Helper()
	return w.present(w.payment(amount, chain...), ok)
}

func (w *world) redemption(d Decision, processor string) Redemption {
	return Redemption{
		Processor: processor, Token: d.Token, Processors: w.processors,
		TransactionID: d.Attempt.TransactionID, PayeeID: d.Attempt.PayeeID, Amount: d.Attempt.Amount,
	}
}

func (w *world) redeem(d Decision, processor, want string) Grant {
	w.t.Helper()
	grant, err := w.Redeem(w.t.Context(), w.redemption(d, processor))
	w.equal("redemption", reasonOf(err), want)
	return grant
}

// paid is a success with this payment id, or a decline if that is "".
func paid(paymentID string) Outcome {
	return Outcome{Success: paymentID != "", PaymentID: paymentID, Ending: Ending{Receipt: "receipt " + paymentID}}
}

var declined = paid("")

func (w *world) receipt(reference, processor string, outcome Outcome) Report {
	return Report{Reference: reference, Outcome: outcome, Signers: []mandate.Reliance{{Party: processor}}, Processors: w.processors}
}

// settle wants an effect or a reason.
func (w *world) settle(r Report, want string) Attempt {
	w.t.Helper()
	s, err := w.Settle(w.t.Context(), r)
	w.equal("receipt", effectOf(s, err), want)
	return s.Attempt
}

func (w *world) report(d Decision, outcome Outcome, want Effect) Attempt {
	w.t.Helper()
	return w.settle(w.receipt(d.Attempt.References.SDHash, "psp", outcome), string(want))
}

func (w *world) cancel(d Decision, want string) {
	w.t.Helper()
	_, err := w.Cancel(w.t.Context(), "admin", d.Attempt.Key, "", w.processors)
	w.equal("cancellation", reasonOf(err), want)
}

func (w *world) revoke(m open) Mandate {
	w.t.Helper()
	after, err := w.Revoke(w.t.Context(), "admin", m.id, "lost phone", w.processors)
	w.check(err)
	return after
}

func (w *world) lapseAfter(d time.Duration) {
	w.t.Helper()
	w.wait(d)
	w.check(w.Lapse(w.t.Context(), w.processors, func(Attempt) {}))
}

// attemptIn brings a new attempt to a state.
func (w *world) attemptIn(state State, p Presentation) Decision {
	w.t.Helper()
	if state == Refused {
		return w.present(p.with(failing(mandate.StageValidity, mandate.Stale)), "stale")
	}
	d := w.present(p, ok)
	if state != Pending && state != Expired && state != Cancelled {
		w.redeem(d, "psp", ok)
	}
	switch state {
	case Unknown, Expired:
		w.lapseAfter(receiptTimeout)
	case Succeeded:
		w.report(d, paid("pay-1"), Applied)
	case Failed:
		w.report(d, declined, Applied)
	case Cancelled:
		w.cancel(d, ok)
	}
	w.wantState(d, state)
	return d
}

func (w *world) stored(d Decision) Attempt {
	w.t.Helper()
	found, err := w.Named(w.t.Context(), d.Attempt.ID)
	w.check(err)
	w.equal("attempts named "+d.Attempt.ID, len(found), 1)
	return found[0]
}

func (w *world) wantState(d Decision, want State) {
	w.t.Helper()
	w.equal("state of "+d.Attempt.ID, w.stored(d).State, want)
}

func (w *world) counters(m open) *Mandate {
	w.t.Helper()
	stored, err := w.Mandate(w.t.Context(), m.id)
	w.check(err)
	return &stored
}

func (w *world) wantCounters(m open, settled, reserved, uses int64) {
	w.t.Helper()
	got := w.counters(m)
	w.equal("settled, reserved and uses", []int64{got.Settled, got.Reserved, got.Uses}, []int64{settled, reserved, uses})
}

func (w *world) history(filter EventFilter) []*Event {
	w.t.Helper()
	events, _, err := w.Events(w.t.Context(), filter, Page{Limit: 1000})
	w.check(err)
	return events
}

func (w *world) wantHistory(d Decision, types ...string) {
	w.t.Helper()
	events := w.history(EventFilter{Account: d.Attempt.Account, AttemptID: d.Attempt.ID})
	w.equal("history", column(events, func(e *Event) string { return e.Type }), types)
}
