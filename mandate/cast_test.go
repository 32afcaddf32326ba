package mandate

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/sdjwt"
)

type members = sdjwt.Members

var (
	noon    = time.Date(2027, time.March, 10, 12, 0, 0, 0, time.UTC)
	bakery  = Merchant{ID: "bakery", Name: "Bakery", Website: "https://bakery.example"}
	florist = Merchant{ID: "florist", Name: "Florist"}
	visa    = Instrument{ID: "visa-1", Type: "card"}
	swift   = PISP{LegalName: "Swift Pay GmbH", BrandName: "Swift Pay", DomainName: "swift.example"}
	upTo50  = AmountRange{Currency: "EUR", Max: 5000}
	toUs    = sdjwt.Binding{IssuedAt: noon, Audience: "provider", Nonce: "n-1"}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eur(minor int64) Amount            { return Amount{Minor: minor, Currency: "EUR"} }
func raw(text string) jsontext.Value    { return jsontext.Value(text) }
func at(offset time.Duration) int64     { return noon.Add(offset).Unix() }
func newKey() *sdjwt.PrivateKey         { return must(sdjwt.GenerateKey(sdjwt.ES256, "")) }
func top(claims members) sdjwt.Options  { return sdjwt.Options{Claims: claims} }
func cnf(key *sdjwt.PrivateKey) members { return members{"jwk": key.Public()} }

func keysOf(key *sdjwt.PrivateKey) *sdjwt.KeySet {
	return &sdjwt.KeySet{Keys: []*sdjwt.PublicKey{key.Public()}}
}

func budget(written string) jsontext.Value {
	return raw(fmt.Sprintf(`{"type":"payment.budget","currency":"EUR","max":%s}`, written))
}

func bread() Payment {
	return Payment{TransactionID: "cart-hash", Payee: bakery, Amount: eur(1000), Instrument: visa}
}

// cast signs mandates, sound or not, and presents them.
type cast struct {
	issuer, user, agent, shop *sdjwt.PrivateKey

	parties  map[string]Party
	request  Presentation
	policy   Policy
	verifier *Verifier
}

func newCast() *cast {
	c := &cast{issuer: newKey(), user: newKey(), agent: newKey(), shop: newKey(), verifier: NewVerifier()}
	c.parties = map[string]Party{"wallet": {Role: Issuer, JWKS: keysOf(c.issuer)}}
	c.policy = Policy{Audiences: []string{"provider", "provider-eu"}, Now: noon}
	return c
}

func (c *cast) setIssuer(settings Party) *cast {
	settings.Role, settings.JWKS = Issuer, keysOf(c.issuer)
	c.parties["wallet"] = settings
	return c
}

func (c *cast) enrolBakery() *cast {
	c.parties["shop"] = Party{Role: MerchantRole, JWKS: keysOf(c.shop), Payees: []string{bakery.ID}, Website: bakery.Website}
	return c
}

// openClaims takes typed constraints, or any other JSON in their place.
func (c *cast) openClaims(changes members, constraints ...any) jsontext.Value {
	for i, constraint := range constraints {
		if typed, ok := constraint.(Constraint); ok {
			constraints[i] = must(encodeConstraint(typed))
		}
	}
	return must(sdjwt.Amend(must(Open{Holder: c.agent.Public()}.Claims()), members{"constraints": constraints}, changes))
}

func closedClaims(changes members) jsontext.Value {
	return must(sdjwt.Amend(must(Closed{Payment: bread()}.Claims()), changes))
}

func (c *cast) root(claims jsontext.Value, changes members) string {
	return must(sdjwt.IssueRoot(c.issuer, claims, top(changes)))
}

func hop(chain string, key *sdjwt.PrivateKey, claims jsontext.Value, changes members) string {
	return must(sdjwt.Delegate(chain, key, claims, toUs, top(changes)))
}

func (c *cast) credential(claims members) string {
	return must(sdjwt.Issue(c.issuer, members{"vct": "bank.card", "cnf": cnf(c.user), "last_four": sdjwt.Withhold("1234")}, top(claims)))
}

func (c *cast) open(constraints ...any) string { return c.root(c.openClaims(nil, constraints...), nil) }
func (c *cast) direct(changes members) string  { return c.root(closedClaims(changes), nil) }

func (c *cast) close(open string, changes members) string {
	return hop(open, c.agent, closedClaims(changes), nil)
}

func (c *cast) assess(token string) (*Assessment, error) {
	c.request.PaymentMandate = token
	return c.verifier.Assess(c.request, must(NewTrust(c.parties)), c.policy)
}

// verdict is the reason that a token is refused for as a first use, or "".
func (c *cast) verdict(token string) (Reason, string) {
	assessment, err := c.assess(token)
	refusal, _ := errors.AsType[*Refusal](err)
	if refusal == nil {
		refusal = must(assessment, err).AsFirstUse()
	}
	if refusal == nil {
		return "", ""
	}
	return refusal.Reason, refusal.Detail
}

type scenario struct {
	name  string
	want  Reason
	token func(*cast) string
}

// play presents each token twice, so that the cache must agree with the first sight.
func play(t *testing.T, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			c := newCast()
			token := s.token(c)
			for _, sight := range []string{"first", "second"} {
				if got, detail := c.verdict(token); got != s.want {
					t.Fatalf("at %s sight got %q (%s), want %q", sight, got, detail, s.want)
				}
			}
		})
	}
}

// paying closes an open mandate that has these constraints, with changes to the payment.
func paying(changes members, constraints ...any) func(*cast) string {
	return func(c *cast) string { return c.close(c.open(constraints...), changes) }
}

// opening changes the members of a sound open mandate and of its payment.
func opening(open, closed members) func(*cast) string {
	return func(c *cast) string { return c.close(c.root(c.openClaims(open, upTo50), nil), closed) }
}

// closing changes the top level of the agent's hop, and the mandate in it.
func closing(claims, closed members) func(*cast) string {
	return func(c *cast) string { return hop(c.open(upTo50), c.agent, closedClaims(closed), claims) }
}
