package mandate

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mandated-ap2/mandated/sdjwt"
)

// fullest returns mandates that use every member and constraint.
func (c *cast) fullest() (Open, Closed) {
	payment := bread()
	payment.PISP, payment.ExecutionDate = &swift, noon.Add(24*time.Hour)
	open := Open{Holder: c.agent.Public(), Preset: payment, IssuedAt: noon, ExpiresAt: noon.Add(time.Hour), Constraints: []Constraint{
		upTo50, BudgetOf(eur(6000)), Recurrence{Weekly, new(int64(4))}, CheckoutReference{"hash"},
		AllowedPayees{Allowed: []Merchant{florist, bakery}},
		AllowedInstruments{Allowed: []Instrument{visa, {ID: "savings", Type: "bank"}}},
		AllowedPISPs{Allowed: []PISP{swift}},
		ExecutionWindow{NotBefore: &Date{Time: noon}, NotAfter: new(must(ParseDate("2027-03-11")))},
	}}
	return open, Closed{Payment: payment, IssuedAt: noon, ExpiresAt: noon.Add(time.Minute)}
}

func lastMandate(chain string) string {
	content, _ := must(sdjwt.Parse(must(sdjwt.Split(chain)).Last())).Payload()
	return string(content.JSON)
}

func TestWhatIsMintedVerifies(t *testing.T) {
	c := newCast()
	open, closed := c.fullest()
	root := must(Issue(c.issuer, open))
	for name, token := range map[string]string{
		"direct":        must(Issue(c.issuer, closed)),
		"closed":        must(Delegate(root, c.agent, closed, toUs)),
		"narrowed":      must(Delegate(must(Disclose(root, closed.Payment)), c.agent, closed, toUs)),
		"sub-delegated": must(Delegate(must(Delegate(root, c.agent, Open{Holder: c.user.Public()}, toUs)), c.user, closed, toUs)),
	} {
		verified, err := Verify(Presentation{PaymentMandate: token}, must(NewTrust(c.parties)), c.policy)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if diff := cmp.Diff(closed.Payment, verified.Payment()); diff != "" {
			t.Errorf("%s: %s", name, diff)
		} else if issuer := verified.Signer().Issuer; issuer != "wallet" {
			t.Errorf("%s: signed by %q", name, issuer)
		}
	}
}

func TestDiscloseHidesTheOtherEntries(t *testing.T) {
	c := newCast()
	open, closed := c.fullest()
	root := must(Issue(c.issuer, open))
	for _, other := range []string{florist.ID, "savings"} {
		if shown := lastMandate(must(Disclose(root, closed.Payment))); !strings.Contains(lastMandate(root), other) || strings.Contains(shown, other) {
			t.Errorf("%s should be in the mandate, but not in %s", other, shown)
		}
	}
}

func TestBudgetOfIsNeverUnclear(t *testing.T) {
	for _, total := range []Amount{eur(6000), eur(1), {500, "JPY"}, {1234, "KWD"}} {
		if got := must(BudgetOf(total).inMinorUnits("")); got != (Budget{Currency: total.Currency, Max: total.Minor}) {
			t.Errorf("%s is read as %+v", total, got)
		}
	}
}

func TestMintingRefusesInvalidContent(t *testing.T) {
	key := newKey()
	with := func(constraint Constraint) Open {
		return Open{Holder: key.Public(), Constraints: []Constraint{constraint}}
	}
	for complaint, content := range map[string]Content{
		"transaction_id is missing": Closed{},
		"needs a Holder":            Open{},
		"is nil":                    with(nil),
		"ISO 4217":                  with(AmountRange{Max: 1}),
		"not a number":              with(BudgetLimit{"EUR", "sixty"}),
		"not a known frequency":     with(Recurrence{Frequency: "HOURLY"}),
		"payment_amount: amount -1": Open{Holder: key.Public(), Preset: Payment{Amount: eur(-1)}},
	} {
		if _, err := Issue(key, content); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("got %v, want %q", err, complaint)
		}
	}
}
