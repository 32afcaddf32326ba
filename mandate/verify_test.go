package mandate

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/mandated-ap2/mandated/internal/jose"
	"github.com/mandated-ap2/mandated/sdjwt"
)

func TestABlankExpectationIsAnError(t *testing.T) {
	c := newCast()
	p, trust := Presentation{PaymentMandate: c.direct(nil)}, must(NewTrust(c.parties))
	for _, tc := range []struct {
		trust  *Trust
		policy Policy
	}{{nil, c.policy}, {trust, Policy{Now: noon}}, {trust, Policy{Now: noon, Audiences: []string{""}}}, {trust, Policy{Audiences: []string{"a"}}}} {
		_, err := Verify(p, tc.trust, tc.policy)
		if _, refused := errors.AsType[*Refusal](err); err == nil || refused {
			t.Errorf("%+v: got %v, want a plain error", tc, err)
		}
	}
}

func TestARefusedAttemptIsSafeToStore(t *testing.T) {
	c := newCast()
	changes := members{"payee": Merchant{ID: "a\x00", Name: "b"}, "exp": at(-time.Hour)}
	got := must(c.assess(c.close(c.open(upTo50), changes)))
	want := bread()
	want.Payee = Merchant{}
	if diff := cmp.Diff(want, got.Payment); diff != "" || got.Refusal.Reason != Expired || got.Stage != StageValidity || len(got.MandateIDs) != 1 {
		t.Errorf("got %v at stage %d under %v; the payment differs: %s", got.Refusal, got.Stage, got.MandateIDs, diff)
	}
	detail := Refuse(Malformed, "%s", "\x00\xffx"+strings.Repeat("é", 1000)).Detail
	if len(detail) > maxDetailBytes || !utf8.ValidString(detail) || !strings.HasPrefix(detail, "xé") {
		t.Errorf("got the detail %q", detail)
	}
}

func TestAP2Error(t *testing.T) {
	for reason, want := range map[Reason]string{
		Stale: "invalid_credential", TooLarge: "invalid_credential", WrongType: "invalid_mandate",
		Unbounded: "unresolved_constraint", BudgetUnitsUnclear: "unresolved_constraint", BudgetExceeded: "invalid_mandate",
	} {
		if got := reason.AP2Error(); got != want {
			t.Errorf("%s: got %s, want %s", reason, got, want)
		}
	}
}

func TestChecksGoOnPastAFailure(t *testing.T) {
	c := newCast()
	open := c.openClaims(members{"payment_instrument": visa}, upTo50, AllowedPayees{Allowed: []Merchant{florist}}, budget("60.0"))
	var got []string
	for _, check := range must(c.assess(c.close(c.root(open, nil), amount("5001")))).Checks() {
		got = append(got, fmt.Sprintf("%s [%s] %s", check.Name, check.Reason, check.Detail))
	}
	want := []string{
		`chain [] the issuer "wallet" signed the root, and each signature, binding and disclosure from there verifies`,
		`JWT times [] it is 2027-03-10T12:00:00Z; issued at 2027-03-10T12:00:00Z; no exp`,
		`freshness [] it is 2027-03-10T12:00:00Z; it was signed at 2027-03-10T12:00:00Z, and with no exp it lasts 15 minutes`,
		`audience [] aud names "provider"; this verifier is "provider, provider-eu"`,
		`nonce [] the agent signed the nonce "n-1"; any that is not empty will do`,
		`content [] pays EUR 50.01 to "bakery" with "visa-1" of type "card"`,
		`disclosures [] no limit is withheld`,
		`preset [] payment_instrument is "visa-1" of type "card"; the mandate fixes it as "visa-1" of type "card"`,
		`payment.amount_range [amount_out_of_range] the payment is EUR 50.01; the mandate allows EUR 0.00 to EUR 50.00`,
		`payment.allowed_payees [payee_not_allowed] the payee is "bakery"; the mandate allows "florist"`,
		`payment.budget [] the payment is in EUR; the budget is in EUR, with max written as 60.0`,
		`terms [] up to EUR 60.00 in all`,
		`bounds [] it caps what the agent can spend`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestACachedPrefixIsJudgedAfresh(t *testing.T) {
	for name, tc := range map[string]struct {
		change func(*cast)
		want   Reason
	}{
		"nothing changes":   {func(*cast) {}, ""},
		"time passes":       {func(c *cast) { c.policy.Now = noon.Add(10 * time.Minute) }, Expired},
		"the issuer leaves": {func(c *cast) { delete(c.parties, "wallet") }, UntrustedIssuer},
		"its iss changes":   {func(c *cast) { c.setIssuer(Party{Iss: "other"}) }, UntrustedIssuer},
		"its units change":  {func(c *cast) { c.setIssuer(Party{BudgetUnits: MinorUnits}) }, BudgetExceeded},
		"its key is replaced": {func(c *cast) {
			c.issuer = must(sdjwt.GenerateKey(sdjwt.ES256, c.issuer.ID()))
			c.setIssuer(Party{})
		}, BadSignature},
		"another party with its key is preferred": {func(c *cast) {
			c.parties["z"] = Party{Role: Issuer, JWKS: keysOf(c.issuer), BudgetUnits: MinorUnits}
			c.policy.Prefer = func(issuer string) bool { return issuer == "z" }
		}, BudgetExceeded},
		"a stranger signs the hop": {func(c *cast) { c.agent = newKey() }, BadSignature},
	} {
		c := newCast()
		open := c.root(c.openClaims(members{"exp": at(time.Minute)}, budget("60.0")), members{"iss": "wallet"})
		if got, _ := c.verdict(c.close(open, nil)); got != "" || c.verifier.cache.get(open) == nil {
			t.Fatalf("the first use got %q, or was not cached", got)
		}
		tc.change(c)
		if got, detail := c.verdict(c.close(open, nil)); got != tc.want {
			t.Errorf("%s: got %q (%s), want %q", name, got, detail, tc.want)
		}
	}
}

func TestTheCacheIsBounded(t *testing.T) {
	cache := newPrefixCache()
	text := func(i int) string { return fmt.Sprintf("%0*d", maxCachedChars, i) }
	for i := range 200 {
		cache.put(text(i), &prefix{})
		cache.put(text(i), &prefix{})
	}
	cache.put(text(0)+"x", &prefix{})
	if want := cacheBytes / cacheCost(text(0), &prefix{}); cache.entries.Len() != want || cache.get(text(0)) != nil || cache.get(text(199)) == nil {
		t.Errorf("it holds %d entries, want the newest %d", cache.entries.Len(), want)
	}
}

func TestTheCacheCountsWhatParsingKeeps(t *testing.T) {
	c := newCast()
	digests := make([]string, 700)
	for i := range digests {
		digests[i] = fmt.Sprintf(`{"...":[true,%d]}`, i)
	}
	for name, padding := range map[string]string{
		"deep digests": strings.Repeat("[", 26) + "[" + strings.Join(digests, "],[") + "]" + strings.Repeat("]", 26),
		"tiny values":  "[" + strings.Repeat("{},", 10_000) + "{}]",
	} {
		open := hop(c.open(upTo50), c.agent, c.openClaims(members{"padding": raw(padding)}), nil)
		if got, detail := c.verdict(c.close(open, nil)); got != "" || len(open) > maxCachedChars || c.verifier.cache.get(open) != nil {
			t.Errorf("%s of %d characters: got %q (%s), or it was cached", name, len(open), got, detail)
		}
	}
}

func TestOnePrefixServesConcurrentPayments(t *testing.T) {
	c := newCast()
	open, trust := c.subdelegate(c.open(budget("60.0")), 2), must(NewTrust(c.parties))
	var group sync.WaitGroup
	for minor := range int64(32) {
		group.Go(func() {
			token := c.close(open, members{"payment_amount": eur(minor + 1)})
			got, err := c.verifier.Assess(Presentation{PaymentMandate: token}, trust, c.policy)
			if err != nil || got.Refusal != nil || got.Payment.Amount != eur(minor+1) {
				t.Errorf("payment %d: got %+v, %v", minor+1, got, err)
			}
		})
	}
	group.Wait()
}

// FuzzSignedContent lets the agent sign anything: the outcome must be a verdict, and never more than the user allowed.
func FuzzSignedContent(f *testing.F) {
	c := newCast()
	open := c.open(upTo50, AllowedPayees{Allowed: []Merchant{bakery}})
	f.Add(`{"constraints":[{"type":"payment.budget","currency":"EUR","max":1e2}],"payee":{"id":"bakery"}}`, `{"execution_date":"2027-04-01"}`)
	f.Add(`{"constraints":[{"type":"payment.allowed_payees","allowed":[{"_sd":["x"]},null]}]}`, `{"payment_amount":{"amount":5001,"currency":"EUR"}}`)
	f.Fuzz(func(t *testing.T, openChanges, closedChanges string) {
		token := open
		for _, step := range []struct{ base, changes []byte }{{c.openClaims(nil), []byte(openChanges)}, {closedClaims(nil), []byte(closedChanges)}} {
			changes := members{}
			object, err := jose.ParseObject(step.changes)
			for _, member := range object {
				changes[string(member.Name)] = member.Value
			}
			if err == nil {
				token, err = sdjwt.Delegate(token, c.agent, must(sdjwt.Amend(raw(string(step.base)), changes)), toUs, sdjwt.Options{})
			}
			if err != nil {
				return
			}
		}
		got, err := c.assess(token)
		if err != nil || len(got.Checks()) == 0 || got.Refusal != nil {
			return
		}
		if p := got.Payment; p.Payee.ID != bakery.ID || p.Amount.Currency != "EUR" || p.Amount.Minor < 1 || p.Amount.Minor > 5000 {
			t.Fatalf("accepted %+v", p)
		}
	})
}
