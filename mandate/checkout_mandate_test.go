package mandate

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/sdjwt"
)

var oneLoaf = RequiredItems{Items: []Requirement{anyOf(1, 7, 8)}}

func (c *cast) openCheckout(constraints ...any) string {
	return c.root(c.openClaims(members{"vct": checkouts.open}, constraints...), nil)
}

func (c *cast) closeCheckout(open, checkoutJWT string, changes members) string {
	return hop(open, c.agent, must(sdjwt.Amend(must(ClosedCheckout{CheckoutJWT: checkoutJWT}.Claims()), changes)), nil)
}

func (c *cast) loaf(changes members) string {
	all := members{"line_items": []LineItem{line(7, 1)}}
	maps.Copy(all, changes)
	return cart(c.shop, all)
}

// buy presents a Checkout Mandate, and returns the payment of its checkout under these constraints.
func (c *cast) buy(open, checkoutJWT string, constraints ...any) string {
	c.request.CheckoutMandate = c.closeCheckout(open, checkoutJWT, nil)
	return c.close(c.open(constraints...), members{"transaction_id": sdjwt.SHA256.Sum(checkoutJWT)})
}

func TestCheckoutConstraints(t *testing.T) {
	ordering := func(checkout members, constraints ...any) func(*cast) string {
		return func(c *cast) string { return c.buy(c.openCheckout(constraints...), c.loaf(checkout), upTo50) }
	}
	lines := func(text string) members { return members{"line_items": raw(text)} }
	items := func(entries ...any) members { return members{"type": "checkout.line_items", "items": entries} }
	loaves, hidden := oneLoaf.Items[0].Acceptable, sdjwt.Decoy()
	play(t, []scenario{
		{"the item", "", ordering(nil, oneLoaf, AllowedMerchants{[]Merchant{florist, bakery}})},
		{"a product", "", ordering(lines(`[{"product":{"id":"8","price":1.5},"quantity":1}]`), oneLoaf)},
		{"another item", LineItems, ordering(lines(`[{"item":{"id":"9"},"quantity":1}]`), oneLoaf)},
		{"an unreadable line more", LineItems, ordering(lines(`[{"item":{"id":"7"},"quantity":1},{"item":9}]`), oneLoaf)},
		{"a negative line", LineItems, ordering(lines(`[{"item":{"id":"7"},"quantity":2},{"item":{"id":"7"},"quantity":-1}]`), oneLoaf)},
		{"no lines", LineItems, ordering(members{"line_items": nil}, oneLoaf)},
		{"another merchant", MerchantNotAllowed, ordering(nil, AllowedMerchants{[]Merchant{florist}})},
		{"another merchant, unnamed", MerchantNotAllowed, ordering(members{"merchant": nil}, AllowedMerchants{[]Merchant{florist}})},
		{"a payment's constraint", UnknownConstraint, ordering(nil, upTo50)},
		{"no requirements", InvalidContent, ordering(nil, items())},
		{"a requirement's unknown member", UnknownConstraint, ordering(nil, items(members{"quantity": 1, "acceptable_items": loaves, "max_price": 1}))},
		{"a withheld constraint", WithheldConstraint, ordering(nil, oneLoaf, hidden)},
		{"a withheld requirement", WithheldConstraint, ordering(nil, items(oneLoaf.Items[0], hidden))},
		{"a requirement's withheld member", WithheldConstraint, ordering(nil, items(members{"quantity": 1, "acceptable_items": loaves, "x": hidden}))},
		{"a withheld choice", "", ordering(nil, items(members{"quantity": 1, "acceptable_items": []any{hidden, loaves[0]}}))},
		{"every choice withheld", LineItems, ordering(nil, items(members{"quantity": 1, "acceptable_items": []any{hidden}}))},
		{"a merchant's withheld id", WithheldConstraint, ordering(nil,
			members{"type": "checkout.allowed_merchants", "allowed": []members{{"id": hidden, "website": bakery.Website}}})},
		{"a preset checkout", PresetChanged, func(c *cast) string {
			return c.buy(c.root(c.openClaims(members{"vct": checkouts.open, "checkout_hash": "other"}), nil), c.loaf(nil), upTo50)
		}},
		{"expired", Expired, func(c *cast) string {
			return c.buy(c.root(c.openClaims(members{"vct": checkouts.open, "exp": at(-time.Hour)}), nil), c.loaf(nil), upTo50)
		}},
	})
}

func TestACheckoutMandateIsBoundToThePayment(t *testing.T) {
	c := newCast()
	ours, other, open := c.loaf(nil), c.loaf(members{"id": "cart-2"}), c.openCheckout(oneLoaf)
	payment, withheld := c.buy(open, ours, upTo50), members{"checkout_jwt": sdjwt.Withhold(ours)}
	for name, tc := range map[string]struct {
		mandate, beside string
		want            Reason
		bound           bool
	}{
		"sound":              {c.closeCheckout(open, ours, nil), ours, "", true},
		"the JWT beside":     {c.closeCheckout(open, ours, withheld), ours, "", true},
		"another JWT beside": {c.closeCheckout(open, ours, nil), other, CheckoutMismatch, true},
		"no JWT":             {c.closeCheckout(open, ours, withheld), "", InvalidContent, false},
		"another checkout":   {c.closeCheckout(open, other, nil), ours, CheckoutMismatch, false},
		"only our hash":      {c.closeCheckout(open, other, members{"checkout_hash": sdjwt.SHA256.Sum(ours)}), "", CheckoutMismatch, false},
		"only our JWT":       {c.closeCheckout(open, ours, members{"checkout_hash": "other"}), "", CheckoutMismatch, false},
		"a Payment Mandate":  {payment, "", WrongType, false},
	} {
		c.request.CheckoutMandate, c.request.CheckoutJWT = tc.mandate, tc.beside
		reason, detail := c.verdict(payment)
		if got := must(c.assess(payment)); reason != tc.want || (got.CheckoutReferences != nil) != tc.bound {
			t.Errorf("%s: got %q (%s) and the references %v", name, reason, detail, got.CheckoutReferences)
		}
	}
}

func TestPaymentReference(t *testing.T) {
	to := func(text string) CheckoutReference { return CheckoutReference{sdjwt.SHA256.Sum(text)} }
	narrow := func(open string) string {
		return must(sdjwt.Present(open, func(d sdjwt.Disclosure) bool { return !strings.HasPrefix(string(d.Value), `{"id":"8"`) }))
	}
	for name, tc := range map[string]struct {
		want  Reason
		token func(c *cast, open string) string
	}{
		"the sd_hash": {"", func(c *cast, open string) string { return c.buy(open, c.loaf(nil), upTo50, must(ReferenceTo(open))) }},
		"the bare JWT": {"", func(c *cast, open string) string {
			return c.buy(narrow(open), c.loaf(nil), upTo50, to(open[:strings.IndexByte(open, '~')]))
		}},
		"another mandate": {CheckoutMismatch, func(c *cast, open string) string { return c.buy(c.openCheckout(), c.loaf(nil), upTo50, to(open)) }},
		"narrowed":        {CheckoutMismatch, func(c *cast, open string) string { return c.buy(narrow(open), c.loaf(nil), upTo50, to(open)) }},
		"narrowed, with the whole": {"", func(c *cast, open string) string {
			c.request.OpenCheckoutMandate = open
			return c.buy(narrow(open), c.loaf(nil), upTo50, to(open))
		}},
		"widened": {CheckoutMismatch, func(c *cast, open string) string {
			c.request.OpenCheckoutMandate = narrow(open)
			return c.buy(open, c.loaf(nil), upTo50, to(narrow(open)))
		}},
		"swapped, with the whole and its hash": {CheckoutMismatch, func(c *cast, open string) string {
			c.request.OpenCheckoutMandate, c.request.OpenCheckoutHash = open, sdjwt.SHA256.Sum(open)
			return c.buy(c.openCheckout(), c.loaf(nil), upTo50, to(open))
		}},
		"by the _sd_alg of the constraint": {"", func(c *cast, open string) string {
			checkout := c.loaf(nil)
			c.request.CheckoutMandate = c.closeCheckout(open, checkout, nil)
			claims := c.openClaims(nil, upTo50, CheckoutReference{sdjwt.SHA512.Sum(open)})
			return c.close(must(sdjwt.IssueRoot(c.issuer, claims, sdjwt.Options{Hash: sdjwt.SHA512})), members{"transaction_id": sdjwt.SHA256.Sum(checkout)})
		}},
		"the only cap":              {"", func(c *cast, open string) string { return c.enrolBakery().buy(open, c.loaf(nil), to(open)) }},
		"the only cap, no merchant": {Unbounded, func(c *cast, open string) string { return c.buy(open, c.loaf(nil), to(open)) }},
		"the only cap, no total": {Unbounded, func(c *cast, open string) string {
			return c.enrolBakery().buy(open, c.loaf(members{"totals": nil}), to(open))
		}},
		"the only cap, no Checkout Mandate": {Unbounded, func(c *cast, open string) string {
			c.enrolBakery().request.CheckoutJWT = c.loaf(nil)
			return c.close(c.open(to(open)), members{"transaction_id": sdjwt.SHA256.Sum(c.request.CheckoutJWT)})
		}},
		"the only cap, on demand": {Unbounded, func(c *cast, open string) string {
			return c.enrolBakery().buy(open, c.loaf(nil), to(open), Recurrence{Frequency: OnDemand})
		}},
	} {
		play(t, []scenario{{name, tc.want, func(c *cast) string { return tc.token(c, c.openCheckout(oneLoaf)) }}})
	}
}

func TestOnlyACheckoutMandateSettlesAReference(t *testing.T) {
	c := newCast().enrolBakery()
	bank := newKey()
	c.parties["bank"] = Party{Role: Issuer, JWKS: keysOf(bank)}
	open := must(Issue(bank, OpenCheckout{Holder: c.agent.Public(), Constraints: []Constraint{oneLoaf}}))
	payment := c.buy(open, c.loaf(nil), upTo50, must(ReferenceTo(open)))
	got := must(c.assess(payment))
	explained := slices.ContainsFunc(got.Checks(), func(c Check) bool { return c.Title() == "checkout.line_items of the user's open Checkout Mandate" })
	if got.Refusal != nil || len(got.DeferredReferences) != 0 || len(got.Relied) != 3 || got.Relied[1].Party != "bank" || !explained {
		t.Errorf("got %v, deferring %v and relying on %+v", got.Refusal, got.DeferredReferences, got.Relied)
	}
	c.request = Presentation{OpenCheckoutMandate: open}
	if got := must(c.assess(payment)); got.Refusal != nil || len(got.DeferredReferences) != 1 {
		t.Errorf("with the open mandate alone: got %v, deferring %v", got.Refusal, got.DeferredReferences)
	}
}

func TestACheckoutRefusalNamesTheMissingKey(t *testing.T) {
	c := newCast().enrolBakery()
	for role, payment := range map[Role]func() string{
		MerchantRole: func() string { return c.buy(c.openCheckout(), cart(c.user, nil), upTo50) },
		Issuer: func() string {
			return c.buy(must(Issue(c.user, OpenCheckout{Holder: c.agent.Public()})), c.loaf(nil), upTo50)
		},
	} {
		got := must(c.assess(payment())).Refusal
		if got == nil || got.Unmatched == nil || got.Unmatched.Role != role || got.Unmatched.KeyID != c.user.ID() {
			t.Errorf("%s: got %#v", role, got)
		}
	}
}

func TestACheckoutMandateAlone(t *testing.T) {
	c := newCast().enrolBakery()
	checkout, trust := c.loaf(nil), must(NewTrust(c.parties))
	token := c.closeCheckout(c.openCheckout(oneLoaf, AllowedMerchants{[]Merchant{bakery}}), checkout, nil)
	got := must(AssessCheckout(token, trust, Policy{Now: noon.Add(time.Hour)}))
	want := Payment{TransactionID: sdjwt.SHA256.Sum(checkout), Payee: bakery, Amount: eur(1000)}
	if got.AsFirstUse() != nil || got.Payment != want || len(got.Terms) != len(got.MandateIDs) || len(got.Checks()) == 0 {
		t.Errorf("got %v for %+v", got.Refusal, got.Payment)
	}
	if refusal := must(AssessCheckout(token, trust, Policy{Now: noon, Audiences: []string{"other"}})).Refusal; refusal == nil || refusal.Reason != WrongAudience {
		t.Errorf("for another audience: got %v", refusal)
	}
	if refs, hash, err := IdentifyCheckout(token + "\n"); refs != got.References || hash != want.TransactionID || err != nil || !IsCheckout(token) {
		t.Errorf("identified as %+v and %q: %v", refs, hash, err)
	}
	for _, other := range []string{"", "x~", checkout, c.direct(nil)} {
		if _, _, err := IdentifyCheckout(other); err == nil || IsCheckout(other) {
			t.Errorf("%.20q passes for a Checkout Mandate", other)
		}
	}
}
