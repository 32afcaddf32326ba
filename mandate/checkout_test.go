package mandate

import (
	"slices"
	"strings"
	"testing"

	"github.com/mandated-ap2/mandated/internal/jose"
	"github.com/mandated-ap2/mandated/sdjwt"
)

func cart(key *sdjwt.PrivateKey, changes members) string {
	totals := []members{{"type": "subtotal", "amount": 1}, {"type": "total", "amount": 1000}}
	return must(key.Sign("JWT", must(sdjwt.Amend(members{"id": "cart-1", "merchant": bakery, "currency": "EUR", "totals": totals}, changes))))
}

func (c *cast) payFor(checkoutJWT string, changes members) string {
	c.request.CheckoutJWT = checkoutJWT
	return c.root(must(sdjwt.Amend(closedClaims(changes), members{"transaction_id": sdjwt.SHA256.Sum(checkoutJWT)})), nil)
}

func TestCheckoutJWT(t *testing.T) {
	buying := func(checkout, payment members) func(*cast) string {
		return func(c *cast) string { return c.payFor(cart(c.shop, checkout), payment) }
	}
	totals := func(entries string) members { return members{"totals": raw("[" + entries + "]")} }
	byES256K := func(c *cast) string {
		_, rest, _ := strings.Cut(cart(c.shop, nil), ".")
		return jose.Encode([]byte(`{"alg":"ES256K"}`)) + "." + rest
	}
	play(t, []scenario{
		{"the total", "", buying(nil, nil)},
		{"part of the total", "", buying(nil, amount("999"))},
		{"more than the total", CheckoutMismatch, buying(nil, amount("1001"))},
		{"another currency", CheckoutMismatch, buying(members{"currency": "USD"}, nil)},
		{"another merchant", CheckoutMismatch, buying(members{"merchant": florist}, nil)},
		{"no total or merchant", "", buying(members{"totals": nil, "merchant": nil}, amount("1001"))},
		{"an unreadable total", CheckoutMismatch, buying(members{"totals": "ten"}, nil)},
		{"a fractional total", CheckoutMismatch, buying(totals(`{"type":"total","amount":1000.5}`), nil)},
		{"a fractional tax", "", buying(totals(`{"type":"tax","amount":1.5},{"type":"total","amount":1000}`), nil)},
		{"a null total", "", buying(totals(`{"type":"total","amount":null},{"type":"total"}`), nil)},
		{"the lower of two totals", CheckoutMismatch, buying(totals(`{"type":"total","amount":1000},{"type":"total","amount":999}`), nil)},
		{"lines of another shape", "", buying(members{"line_items": raw(`[{"item":"flour","quantity":0.5}]`)}, nil)},
		{"another algorithm", "", func(c *cast) string { return c.payFor(byES256K(c), nil) }},
		{"another algorithm and too little", CheckoutMismatch, func(c *cast) string { return c.payFor(byES256K(c), amount("1001")) }},
		{"another algorithm from an enrolled merchant", BadSignature, func(c *cast) string { return c.enrolBakery().payFor(byES256K(c), nil) }},
		{"U+0000 in the id", CheckoutMismatch, buying(members{"id": "\x00"}, nil)},
		{"not a JWT", CheckoutMismatch, func(c *cast) string { return c.payFor("cart", nil) }},
		{"another checkout", CheckoutMismatch, func(c *cast) string {
			c.request.CheckoutJWT = cart(c.shop, nil)
			return c.direct(nil)
		}},
		{"hashed by the closed mandate's _sd_alg", "", func(c *cast) string {
			c.request.CheckoutJWT = cart(c.shop, nil)
			closed := closedClaims(members{"transaction_id": sdjwt.SHA384.Sum(c.request.CheckoutJWT)})
			return must(sdjwt.Delegate(c.open(upTo50), c.agent, closed, toUs, sdjwt.Options{Hash: sdjwt.SHA384}))
		}},
		{"signed by the payee's merchant", "", func(c *cast) string { return buying(nil, nil)(c.enrolBakery()) }},
		{"signed by the agent", BadSignature, func(c *cast) string { return c.enrolBakery().payFor(cart(c.agent, nil), nil) }},
		{"signed by another merchant", BadSignature, func(c *cast) string {
			c.parties["rival"] = Party{Role: MerchantRole, JWKS: keysOf(c.user), Payees: []string{florist.ID}}
			return c.enrolBakery().payFor(cart(c.user, nil), nil)
		}},
		{"with a Checkout Mandate that does not verify", Malformed, func(c *cast) string {
			c.request.CheckoutMandate = "x"
			return c.direct(nil)
		}},
		{"with a stray open Checkout Mandate", CheckoutMismatch, func(c *cast) string {
			c.request.OpenCheckoutMandate = "x"
			return c.direct(nil)
		}},
	})
}

func TestCheckoutIsRecorded(t *testing.T) {
	c := newCast().enrolBakery()
	got := must(c.assess(c.payFor(cart(c.shop, nil), nil)))
	if got.CheckoutID != "cart-1" || len(got.Relied) != 2 || got.Relied[1].Key.ID() != c.shop.ID() {
		t.Errorf("got the checkout %q, relying on %+v", got.CheckoutID, got.Relied)
	}
}

func TestTheAgentsHashNeverSatisfiesAReference(t *testing.T) {
	c := newCast()
	token := c.close(c.open(upTo50, CheckoutReference{"hash"}, CheckoutReference{"hash"}), nil)
	for claimed, refused := range map[string]bool{"": false, "hash": false, "other": true} {
		c.request.OpenCheckoutHash = claimed
		got := must(c.assess(token))
		if (got.Stage == StageCheckout) != refused || !slices.Equal(got.DeferredReferences, []string{"hash"}) {
			t.Errorf("with %q: refusal %v, deferred %v", claimed, got.Refusal, got.DeferredReferences)
		}
	}
}
