package budget

import (
	"slices"
	"testing"

	"github.com/mandated-ap2/mandated/mandate"
)

func (w *world) wantExceptions(filter ExceptionFilter, want ...Kind) {
	w.t.Helper()
	found, _, err := w.Exceptions(w.t.Context(), filter, Page{Limit: 100})
	w.check(err)
	w.equal("exceptions", slices.Sorted(slices.Values(column(found, func(e *Exception) Kind { return e.Kind }))), want)
}

func TestWhatAReceiptDoesInEachState(t *testing.T) {
	w := newWorld(t)
	success, late := paid("pay-1"), []Kind{LateSuccess}
	for i, c := range []struct {
		from          State
		outcome       Outcome
		effect, again Effect
		to            State
		raised        []Kind
	}{
		{Pending, success, Applied, Duplicate, Succeeded, nil},
		{Pending, declined, Applied, Duplicate, Failed, nil},
		{Submitted, success, Applied, Duplicate, Succeeded, nil},
		{Submitted, declined, Applied, Duplicate, Failed, nil},
		{Unknown, success, Applied, Duplicate, Succeeded, nil},
		{Unknown, declined, Applied, Duplicate, Failed, nil},
		{Succeeded, success, Duplicate, Duplicate, Succeeded, nil},
		{Succeeded, paid("pay-2"), Conflicting, Conflicting, Succeeded, []Kind{DoubleCharge}},
		{Succeeded, declined, Conflicting, Conflicting, Succeeded, []Kind{ConflictingReceipt}},
		{Failed, success, Conflicting, Duplicate, Succeeded, late},
		{Failed, declined, Duplicate, Duplicate, Failed, nil},
		{Expired, success, Conflicting, Duplicate, Succeeded, late},
		{Expired, declined, Duplicate, Duplicate, Expired, nil},
		{Cancelled, success, Conflicting, Duplicate, Succeeded, late},
		{Cancelled, declined, Duplicate, Duplicate, Cancelled, nil},
	} {
		t.Logf("case %d: %s, %+v", i, c.from, c.outcome)
		m := w.budget(100)
		d := w.attemptIn(c.from, w.payment(100, m))
		a := w.report(d, c.outcome, c.effect)
		w.leavesNoTrace(func() { w.report(d, c.outcome, c.again) })
		w.wantState(d, c.to)
		w.wantExceptions(ExceptionFilter{AttemptID: a.ID}, c.raised...)
		if c.to == Succeeded {
			w.equal("payment and receipt", []string{a.PaymentID, a.Ending.Receipt}, []string{"pay-1", success.Receipt})
			w.wantCounters(m, 100, 0, 1)
		} else {
			w.wantCounters(m, 0, 0, 0)
		}
	}
}

func TestALateSuccessCountsEvenPastTheLimits(t *testing.T) {
	w := newWorld(t)
	m := w.open(mandate.Terms{Budget: upTo(100), Frequency: mandate.OnDemand, MaxUses: new(int64(1))})
	late := w.attemptIn(Failed, w.payment(80, m))
	next := w.hold(100, m)
	w.report(late, paid("pay-1"), Conflicting)
	w.report(next, paid("pay-2"), Applied)
	w.wantCounters(m, 180, 0, 2)
	w.equal("remaining", w.counters(m).Remaining(), int64(0))
	w.present(w.payment(1, m), "occurrences_exceeded")
}

func TestALateSuccessStopsTheNewerAttemptIfItCan(t *testing.T) {
	w := newWorld(t)
	twice := []Kind{DoubleCharge, LateSuccess}
	for _, c := range []struct {
		payee    string
		from, to State
		raised   []Kind
	}{
		{"shop", Pending, Cancelled, []Kind{LateSuccess}},
		{"stall", Pending, Pending, twice},
		{"shop", Submitted, Submitted, twice},
		{"shop", Succeeded, Succeeded, twice},
	} {
		for _, same := range []option{purchase(w.name("purchase")), cart(w.name("cart"))} {
			late := w.attemptIn(Failed, w.payment(1).with(same, at(c.payee)))
			newer := w.attemptIn(c.from, w.payment(1).with(same, at(c.payee)))
			w.report(late, paid("pay-0"), Conflicting)
			w.wantState(newer, c.to)
			w.wantExceptions(ExceptionFilter{AttemptID: late.Attempt.ID}, c.raised...)
			w.present(w.payment(1).with(same, at(c.payee)), "purchase_paid")
			if c.from == Pending {
				w.redeem(newer, "psp", spent)
			}
		}
	}
}

func TestOnlyTheRightProcessorsReceiptCounts(t *testing.T) {
	w := newWorld(t)
	redeemed, unredeemed := w.attemptIn(Submitted, w.payment(1)), w.hold(1)
	for range 2 {
		w.settle(w.receipt(redeemed.Attempt.References.JWT, "psp2", declined), "wrong_processor")
		w.settle(w.receipt(unredeemed.Attempt.References.JWT, "stranger", declined), "wrong_processor")
	}
	w.wantExceptions(ExceptionFilter{}, WrongProcessor, WrongProcessor)
	w.wantState(redeemed, Submitted)

	sharedKey := w.receipt(redeemed.Attempt.References.JWT, "psp2", paid("pay-1"))
	sharedKey.Signers = append(sharedKey.Signers, mandate.Reliance{Party: "psp"})
	w.equal("processor", w.settle(sharedKey, "applied").Processor, "psp")
	w.equal("processor", w.settle(w.receipt(unredeemed.Attempt.References.JWT, "psp2", paid("pay-2")), "applied").Processor, "psp2")
}

func TestAReferenceIsNeverGuessed(t *testing.T) {
	w := newWorld(t)
	oneJWT := func(p *Presentation) { p.Assessment.References.JWT = "shared" }
	refused := w.attemptIn(Refused, w.payment(1).with(oneJWT))
	first := w.present(w.payment(1).with(oneJWT), ok)
	w.settle(w.receipt("shared", "psp", declined), "applied")
	second := w.present(w.payment(1).with(oneJWT, from("bob")), ok)
	for range 2 {
		w.settle(w.receipt("shared", "psp", paid("pay-1")), "reference_ambiguous")
		w.settle(w.receipt("unheard", "psp", paid("pay-1")), "reference_unknown")
		w.settle(w.receipt(refused.Attempt.References.SDHash, "psp", paid("pay-1")), "reference_unknown")
	}
	w.wantExceptions(ExceptionFilter{}, ReferenceAmbiguous, ReferenceUnknown, ReferenceUnknown)
	w.wantState(first, Failed)
	w.report(second, paid("pay-1"), Applied)
}

func TestAnExceptionKeepsItsEvidenceAndClosesOnce(t *testing.T) {
	w := newWorld(t)
	m := w.budget(100)
	d := w.attemptIn(Succeeded, w.payment(1, m))
	w.report(d, paid("pay-2"), Conflicting)
	opened := w.history(EventFilter{Account: "alice", AttemptID: d.Attempt.ID})[3]
	w.equal("evidence", opened.Data.Receipt, "receipt pay-2")
	key := Key{"alice", opened.Data.Exception}
	for _, note := range []string{"refunded", "again"} {
		_, err := w.CloseException(t.Context(), "admin", key, note)
		w.check(err)
		w.wait(day)
	}
	w.report(d, paid("pay-2"), Conflicting)
	e, err := w.Exception(t.Context(), key.ID)
	w.check(err)
	w.equal("closing", []any{e.Note, e.ClosedAt}, []any{"refunded", start})
	w.wantHistory(d, "attempt.pending", "attempt.submitted", "attempt.succeeded", "exception.opened", "exception.closed")
	w.report(d, paid("pay-3"), Conflicting)
	w.wantExceptions(ExceptionFilter{Open: new(true)}, DoubleCharge)
	_, err = w.CloseException(t.Context(), "admin", Key{"bob", key.ID}, "")
	w.equal("another account's", reasonOf(err), ErrNotFound.Error())
}

func TestHowAPurchaseStands(t *testing.T) {
	w := newWorld(t)
	for state, want := range map[State]Standing{Pending: InFlight, Unknown: InFlight, Succeeded: Paid, Failed: NotPaid, Refused: NotPaid} {
		d := w.attemptIn(state, w.payment(w.serial.Load()+1))
		got, err := w.Purchase(t.Context(), "alice", d.Attempt.TransactionID)
		w.check(err)
		w.equal(string(state), got.Standing, want)
	}
}
