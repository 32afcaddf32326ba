package budget

import (
	"strings"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

const spent = "409 token_spent"

func TestARefusedRedemptionLeavesTheTokenAsItWas(t *testing.T) {
	w := newWorld(t)
	p := w.payment(100)
	p.Assessment.DeferredReferences = []string{"open-checkout"}
	d, refused := w.present(p, ok), w.attemptIn(Refused, w.payment(1))
	good := w.redemption(d, "psp")
	good.OpenCheckoutHash, good.Account = "open-checkout", "alice"
	w.leavesNoTrace(func() {
		for i, c := range []struct {
			want   string
			change func(*Redemption)
		}{
			{"token_unknown", func(r *Redemption) { r.Token = "" }},
			{"token_unknown", func(r *Redemption) { r.Token += "x" }},
			{"token_unknown", func(r *Redemption) { r.Token = d.Attempt.ID }},
			{"token_unknown", func(r *Redemption) { r.Token = "mt_\x00\xff.x" }},
			{"token_unknown", func(r *Redemption) { r.Token = tokenPrefix + refused.Attempt.ID + "." }},
			{"token_unknown", func(r *Redemption) { r.Account = "bob" }},
			{"wrong_processor", func(r *Redemption) { r.Processor = "stranger" }},
			{"scope_mismatch", func(r *Redemption) { r.TransactionID = "another" }},
			{"scope_mismatch", func(r *Redemption) { r.PayeeID = "another" }},
			{"scope_mismatch", func(r *Redemption) { r.Amount.Minor-- }},
			{"scope_mismatch", func(r *Redemption) { r.Amount.Currency = "USD" }},
			{"checkout_mismatch", func(r *Redemption) { r.OpenCheckoutHash = "" }},
			{"checkout_mismatch", func(r *Redemption) { r.OpenCheckoutHash = "another" }},
		} {
			r := good
			c.change(&r)
			if _, err := w.Redeem(t.Context(), r); reasonOf(err) != c.want {
				t.Errorf("case %d: got %v, want %s", i, err, c.want)
			}
		}
	})
	grant, err := w.Redeem(t.Context(), good)
	w.check(err)
	w.equal("grant", grant, Grant{Attempt: w.stored(d), Credential: "pm_alice", PaymentMandate: p.Evidence.PaymentMandate})
}

func TestOneProcessorGetsTheSameGrantFor23Hours(t *testing.T) {
	w := newWorld(t)
	d := w.hold(100)
	first := w.redeem(d, "psp", ok)
	w.enrol("alice", map[string]string{AnyProcessor: "pm_new"})
	w.equal("again", w.redeem(d, "psp", ok), first)
	w.redeem(d, "psp2", spent)
	w.lapseAfter(23*time.Hour - time.Second)
	w.equal("credential while unknown", w.redeem(d, "psp", ok).Credential, "pm_alice")
	w.wait(time.Second)
	w.redeem(d, "psp", spent)
	w.wantHistory(d, "attempt.pending", "attempt.submitted", "attempt.unknown")
}

func TestAnEndedOrLapsedTokenIsSpent(t *testing.T) {
	w := newWorld(t)
	for _, state := range []State{Succeeded, Failed, Expired, Cancelled} {
		w.redeem(w.attemptIn(state, w.payment(1)), "psp", spent)
	}
	inTime, late := w.hold(1), w.present(w.payment(1).with(at("stall")), ok)
	w.wait(tokenTTL - time.Microsecond)
	w.redeem(inTime, "psp", ok)
	w.wait(time.Microsecond)
	w.redeem(late, "psp", spent)
	w.lapseAfter(0)
	w.redeem(late, "psp", spent)
}

func TestADatedTokenLivesForADayFromItsDate(t *testing.T) {
	w := newWorld(t)
	due := dated(start.Add(10 * day))
	first, last, missed := w.present(w.payment(1).with(due), ok), w.present(w.payment(2).with(due), ok), w.present(w.payment(3).with(due), ok)
	w.equal("a past date means now", w.present(w.payment(4).with(dated(start.Add(-day))), ok).Attempt.TokenExpiresAt, start.Add(tokenTTL))
	w.lapseAfter(10*day - time.Second)
	w.redeem(first, "psp", "409 not_due")
	w.lapseAfter(time.Second)
	w.redeem(first, "psp", ok)
	w.lapseAfter(day - time.Second)
	w.redeem(last, "psp", ok)
	w.lapseAfter(time.Second)
	w.wantState(missed, Expired)
}

func TestEachProcessorGetsOnlyItsOwnCredential(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct {
		credentials map[string]string
		psp, psp2   string
	}{
		{map[string]string{"psp": "pm_1", AnyProcessor: "pm_any"}, "pm_1", "pm_any"},
		{map[string]string{"psp": "pm_1"}, "pm_1", ""},
		{nil, "pm_1", ""}, // kept
		{map[string]string{}, "", ""},
	} {
		w.enrol("alice", c.credentials)
		w.equal("credentials", []string{w.redeem(w.hold(1), "psp", ok).Credential, w.redeem(w.hold(1), "psp2", ok).Credential}, []string{c.psp, c.psp2})
	}
}

func TestARedemptionFinishesAnInterruptedRevocation(t *testing.T) {
	w := newWorld(t)
	m := w.open(mandate.Terms{Budget: upTo(100)})
	guarded, unguarded := w.hold(1, m), w.present(w.payment(2, m).with(at("stall")), ok)
	// The revocation alone, as a crash before its cancellations leaves it.
	_, err := run(t.Context(), w.Ledger, func(*book) {}, func(b *book) (Mandate, error) { return b.revoke("admin", m.id, ""), nil })
	w.check(err)
	w.redeem(guarded, "psp", spent)
	w.wantState(guarded, Cancelled)
	w.wantState(unguarded, Pending)
}

func TestGrantHasALargeChainWhole(t *testing.T) {
	w := newWorld(t)
	p := w.payment(100)
	p.Evidence.PaymentMandate = strings.Repeat("hop~", 100_000)
	w.equal("chain", w.redeem(w.present(p, ok), "psp", ok).PaymentMandate == p.Evidence.PaymentMandate, true)
}

func TestNoCredentialLeavesAfterARevocation(t *testing.T) {
	w := newWorld(t)
	m := w.budget(1000)
	d := w.present(w.payment(100, m).with(at("stall")), ok)
	w.revoke(m)
	w.redeem(d, "psp", "409 token_spent")
	w.wantCounters(m, 0, 100, 1)
	w.report(d, paid("pay"), Applied)
}
