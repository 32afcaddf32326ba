package budget

import (
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/mandated-ap2/mandated/mandate"
)

func TestAnAcceptanceHoldsMoneyAndKeepsItsEvidence(t *testing.T) {
	w := newWorld(t)
	m := w.budget(6000)
	p := w.payment(3820, m)
	p.Acceptance, p.Evidence.CheckoutJWT = "signed beforehand", "the checkout"
	d := w.present(p, ok)
	w.equal("acceptance", d.Acceptance, p.Acceptance)
	w.equal("token expiry", d.Attempt.TokenExpiresAt, start.Add(tokenTTL))
	w.equal("stored attempt", w.stored(d), d.Attempt)
	w.equal("remaining", w.counters(m).Remaining(), int64(2180))
	w.equal("events", w.history(EventFilter{Account: "alice", MandateID: m.id}), []*Event{{
		Account: "alice", Seq: 2, At: start, Type: "attempt.pending", Actor: "agent:agent", AttemptID: d.Attempt.ID, MandateIDs: []string{m.id},
		Data: EventData{
			Amount: d.Attempt.Amount, Counters: []Counters{{Max: new(int64(6000)), Reserved: 3820, Uses: 1}},
			AP2Version: mandate.Version, Receipt: p.Acceptance, SettingsSeq: 1,
		},
	}})
	presented, err := all(t.Context(), w.Ledger, pgx.RowTo[[]string], `SELECT ARRAY[payment_mandate, checkout] FROM events WHERE attempt_id <> ''`)
	w.check(err)
	w.equal("what was presented", presented, [][]string{{p.Evidence.PaymentMandate, `{"checkout_jwt":"the checkout"}`}})
}

// Each presentation has its own fault and all that come after it.
func TestRefusalsComeInOrderOfPrecedence(t *testing.T) {
	w := newWorld(t)
	tight, spacedOut := w.budget(100), w.open(mandate.Terms{Budget: upTo(100), Frequency: mandate.Daily})
	usedUp := w.open(mandate.Terms{Budget: upTo(100), Frequency: mandate.Daily, MaxUses: new(int64(1))})
	revoked, bobs := w.budget(100), w.budget(100)
	w.present(w.payment(100, tight, spacedOut, usedUp).with(purchase("taken")), ok)
	w.present(w.payment(1, bobs).with(from("bob")), ok)
	w.revoke(revoked)
	under := func(chain ...open) option {
		as := w.payment(1, chain...).Assessment
		return func(p *Presentation) { p.Assessment.MandateIDs, p.Assessment.Terms = as.MandateIDs, as.Terms }
	}
	var faults []option
	for _, next := range []struct {
		reason string
		fault  option
	}{
		{"budget_exceeded", under(tight)},
		{"too_soon", under(tight, spacedOut)},
		{"occurrences_exceeded", under(tight, spacedOut, usedUp)},
		{"purchase_in_flight", purchase("taken")},
		{"checkout_mismatch", failing(mandate.StageCheckout, mandate.CheckoutMismatch)},
		{"instrument_unknown", func(p *Presentation) { p.Assessment.Payment.Instrument.Type = "iban" }},
		{"payee_not_allowed", failing(mandate.StageContent, mandate.PayeeNotAllowed)},
		{"mandate_revoked", under(usedUp, revoked)},
		{"other_account", under(revoked, bobs)},
		{"signer_not_allowed", func(p *Presentation) { p.Assessment.Signer.Issuer = "another wallet" }},
		{"account_unknown", from("nobody")},
		{"expired", failing(mandate.StageValidity, mandate.Expired)},
	} {
		faults = append(faults, next.fault)
		d := w.present(w.payment(1).with(faults...), next.reason)
		w.equal("token, acceptance and receipt", []string{d.Token, d.Acceptance, w.stored(d).Ending.Receipt}, []string{"", "", d.Attempt.ID + " " + next.reason})
	}
	w.wantCounters(tight, 0, 100, 1)
}

func TestARefusalWithNoValidContentIsStored(t *testing.T) {
	w := newWorld(t)
	p := w.payment(0, w.budget(100)).with(failing(mandate.StageContent, mandate.InvalidContent))
	p.Assessment.Payment, p.Assessment.Terms = mandate.Payment{}, nil
	w.wantHistory(w.present(p, "invalid_content"), "attempt.refused")
}

func TestEveryMandateOfAChainCounts(t *testing.T) {
	w := newWorld(t)
	user, left, right := w.budget(1000), w.budget(600), w.budget(600)
	w.present(w.payment(601, user, left), "budget_exceeded")
	first := w.hold(600, user, left)
	w.present(w.payment(1, user, left), "budget_exceeded")
	w.present(w.payment(401, user, right), "budget_exceeded")
	w.report(w.hold(400, user, right), paid("pay-1"), Applied)
	w.wantCounters(user, 400, 600, 2)
	w.wantCounters(right, 400, 0, 1)
	w.report(first, declined, Applied)
	w.wantCounters(user, 400, 0, 1)
	w.wantCounters(left, 0, 0, 0)
	w.hold(600, user)
}

func TestTheFirstAcceptanceFixesTheBudget(t *testing.T) {
	w := newWorld(t)
	unclear := mandate.Terms{Budget: &mandate.Budget{Currency: "EUR", Max: 60, MaxIfMajor: 6000}}
	asMajor := func(m open) open { return open{m.id, mandate.Terms{Budget: upTo(6000)}} }

	onlyRefused := w.open(unclear)
	w.present(w.payment(3820, onlyRefused), "budget_units_unclear")
	w.hold(3820, asMajor(onlyRefused))

	accepted := w.open(unclear)
	w.hold(10, accepted)
	w.present(w.payment(3820, accepted), "budget_exceeded")
	w.present(w.payment(3820, asMajor(accepted)), "budget_exceeded")
	dollars := w.payment(1, accepted)
	dollars.Assessment.Payment.Amount.Currency = "USD"
	w.present(dollars, "currency_mismatch")
}

func TestHoldsCountAsUsesAndAReleaseGivesOneBack(t *testing.T) {
	w := newWorld(t)
	for reason, terms := range map[string]mandate.Terms{
		"mandate_used":         {MaxUses: new(int64(1))},
		"occurrences_exceeded": {MaxUses: new(int64(3)), Frequency: mandate.OnDemand},
	} {
		m := w.open(terms)
		var last Decision
		for range *terms.MaxUses {
			last = w.hold(100, m)
		}
		w.present(w.payment(100, m), reason)
		w.cancel(last, ok)
		w.report(w.hold(100, m), paid("pay-1"), Applied)
		w.present(w.payment(100, m), reason)
		w.wantCounters(m, 0, 0, *terms.MaxUses)
	}
}

func TestAMandateBelongsToTheAccountThatItWasFirstAcceptedFor(t *testing.T) {
	w := newWorld(t)
	m := w.budget(100)
	w.present(w.payment(101, m), "budget_exceeded")
	w.present(w.payment(1, m).with(from("bob")), ok)
	w.present(w.payment(1, m), "other_account")
	w.present(w.payment(1, m, w.budget(100)), "other_account")

	contested := w.budget(100)
	w.equal("in one batch", w.presentTogether(w.payment(1, contested), w.payment(1, contested).with(from("bob"))), []string{ok, "other_account"})
}

func TestADryRunLeavesNothing(t *testing.T) {
	w := newWorld(t)
	used, fresh := w.budget(100), w.budget(100)
	first := w.payment(30, used)
	w.present(first, ok)
	p := w.payment(70, used, fresh)
	w.leavesNoTrace(func() {
		d := w.present(p.with(dryRun), ok)
		w.equal("remaining", []int64{d.Mandates[0].Remaining(), d.Mandates[1].Remaining()}, []int64{70, 100})
		again := w.present(first.with(dryRun, respelled), ok)
		refused := w.present(w.payment(71, used).with(dryRun), "budget_exceeded")
		w.equal("tokens and receipts", d.Token+d.Acceptance+again.Token+again.Acceptance+refused.Attempt.Ending.Receipt, "")
		w.present(p.with(dryRun, from("nobody")), "account_unknown")
	})
	w.equal("resent", w.present(p, ok).Resent, false)
}

func TestAPurchaseOrCartHasOneLiveAttempt(t *testing.T) {
	w := newWorld(t)
	for state, want := range map[State]string{
		Pending: "purchase_in_flight", Submitted: "purchase_in_flight", Unknown: "purchase_in_flight", Succeeded: "purchase_paid",
		Refused: ok, Failed: ok, Expired: ok, Cancelled: ok,
	} {
		for _, same := range []option{purchase(string(state)), cart(string(state))} {
			w.attemptIn(state, w.payment(w.serial.Load()+1).with(same))
			w.present(w.payment(w.serial.Load()+1).with(same), want)
			w.present(w.payment(w.serial.Load()+1).with(same, from("bob")), ok)
		}
		w.present(w.payment(w.serial.Load()+1).with(cart(string(state)), at("another shop")), ok)
	}
}

func TestANervousRetryWaitsForAnUnknownOutcome(t *testing.T) {
	w := newWorld(t)
	lost := w.attemptIn(Unknown, w.payment(100))
	retry := w.payment(100)
	w.leavesNoTrace(func() { w.present(retry, "409 outcome_unknown") })
	dollars := w.payment(100)
	dollars.Assessment.Payment.Amount.Currency = "USD"
	w.equal("others", w.presentTogether(w.payment(101), w.payment(100).with(at("stall")), w.payment(100).with(from("bob")), dollars), []string{ok, ok, ok, ok})
	w.report(lost, declined, Applied)
	w.present(retry, ok)
}

func TestWhoMaySignForAnAccount(t *testing.T) {
	w := newWorld(t)
	const no = "signer_not_allowed"
	provider := mandate.Signer{Issuer: "bank", Subject: "ann"}
	credential := mandate.Signer{Issuer: "bank", Subject: "ann", CredentialID: "cred-1", Holder: "thumb", Credential: true}
	for _, c := range []struct {
		entry  Signer
		signer mandate.Signer
		want   string
	}{
		{Signer{Issuer: "bank"}, provider, ok},
		{Signer{Issuer: "wallet", Subject: "ann"}, provider, no},
		{Signer{Issuer: "bank", Subject: "ann"}, provider, ok},
		{Signer{Issuer: "bank", Subject: "eve"}, provider, no},
		{Signer{Issuer: "bank", Subject: "ann"}, mandate.Signer{Issuer: "bank"}, no},
		{Signer{Issuer: "bank", Holder: "thumb"}, provider, no},
		{Signer{Issuer: "bank"}, credential, no},
		{Signer{Issuer: "bank"}, mandate.Signer{Issuer: "bank", Credential: true}, no},
		{Signer{Issuer: "bank"}, mandate.Signer{Issuer: "bank", Credential: true, CredentialID: card.ID}, ok},
		{Signer{Issuer: "bank", Subject: "ann"}, credential, ok},
		{Signer{Issuer: "bank", Subject: "cred-1"}, credential, ok},
		{Signer{Issuer: "bank", Holder: "thumb"}, credential, ok},
		{Signer{Issuer: "bank", Holder: "other"}, credential, no},
		{Signer{Issuer: "bank", Subject: "ann", Holder: "other"}, credential, no},
		{Signer{Issuer: "bank", Subject: "eve", Holder: "thumb"}, credential, no},
	} {
		w.enrol("alice", nil, Signer{Issuer: "unrelated"}, c.entry)
		p := w.payment(1)
		p.Assessment.Signer = c.signer
		if got := verdict(w.Reserve(t.Context(), p)); got != c.want {
			t.Errorf("entry %+v, signer %+v: got %s, want %s", c.entry, c.signer, got, c.want)
		}
	}
}

func TestADeletedAccountKeepsItsHolds(t *testing.T) {
	w := newWorld(t)
	d := w.hold(100)
	w.check(w.DeleteAccount(t.Context(), "admin", "alice"))
	_, err := w.Account(t.Context(), "alice")
	w.equal("gone", errors.Is(err, ErrNotFound) && errors.Is(w.DeleteAccount(t.Context(), "admin", "alice"), ErrNotFound), true)
	w.present(w.payment(1), "account_unknown")
	w.redeem(d, "psp", "instrument_unknown")
	w.lapseAfter(tokenTTL)
	w.wantHistory(d, "attempt.pending", "attempt.expired")
}

func TestAPauseStopsOnlyNewPaymentsOnEveryReplica(t *testing.T) {
	w := newWorld(t)
	first, next := w.payment(1), w.payment(1)
	pending, submitted := w.present(first, ok), w.attemptIn(Submitted, w.payment(1))
	other := w.replica(w.pool)
	w.check(other.SetPaused(t.Context(), "admin", true, ""))
	w.leavesNoTrace(func() {
		w.check(other.SetPaused(t.Context(), "admin", true, ""))
		w.present(next, ErrPaused.Error())
		w.present(next.with(from("nobody")), ErrPaused.Error())
		w.equal("broken chain", reasonOf(w.MayRefuse(t.Context(), "alice", mandate.Identity{})), ErrPaused.Error())
		w.redeem(pending, "psp", ErrPaused.Error())
		w.present(first, ok)
		w.redeem(submitted, "psp", ok)
	})
	w.report(submitted, paid("pay-1"), Applied)
	paused, err := w.Paused(t.Context())
	w.check(err)
	w.equal("paused", paused, true)

	w.check(other.SetPaused(t.Context(), "admin", false, ""))
	w.present(next, ok)
	w.redeem(pending, "psp", ok)
	w.equal("events", column(w.history(EventFilter{}), func(e *Event) string { return e.Type }), []string{"service.paused", "service.resumed"})
}
