package mandate

import (
	"crypto/elliptic"
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"github.com/mandated-ap2/mandated/internal/jose"
	"github.com/mandated-ap2/mandated/sdjwt"
)

// TestNoKeylessEditWidensAChain edits signed chains at random. Whatever still verifies must be one of them by
// all its ids, and whatever is accepted must have been accepted as signed, on the same terms.
func TestNoKeylessEditWidensAChain(t *testing.T) {
	for _, jwtOnly := range []bool{false, true} {
		t.Run(fmt.Sprint("issuer_jwt_hash=", jwtOnly), func(t *testing.T) {
			c, e := newCast(), &editor{Rand: rand.New(rand.NewPCG(1, 2))}
			signed := map[string]*Assessment{}
			for _, token := range c.editableChains(jwtOnly) {
				assessment := must(c.assess(token))
				signed[assessment.ID], e.chains = assessment, append(e.chains, token)
			}
			accepted := map[bool]int{}
			for range 12000 {
				token := e.edited()
				got, err := c.assess(token)
				if _, refused := errors.AsType[*Refusal](err); refused {
					continue
				}
				if fault := widening(signed[must(got, err).ID], got); fault != "" {
					t.Fatalf("%s\n%s", fault, token)
				}
				if !slices.Contains(e.chains, got.Token) {
					accepted[got.AsFirstUse() == nil]++
				}
			}
			if min(accepted[true], accepted[false]) < 10 {
				t.Errorf("too few edits verified to show anything: %d accepted, %d refused", accepted[true], accepted[false])
			}
		})
	}
}

func widening(signed, edited *Assessment) string {
	switch {
	case signed == nil || !slices.Equal(signed.MandateIDs, edited.MandateIDs):
		return "the ids changed"
	case edited.AsFirstUse() != nil:
		return ""
	case signed.AsFirstUse() != nil:
		return "accepted, but as signed it is refused for " + signed.AsFirstUse().Error()
	}
	allowed := func(a *Assessment) []any {
		return []any{a.Payment, a.Terms, a.ExpiresAt, a.Signer, a.DeferredReferences}
	}
	return cmp.Diff(allowed(signed), allowed(edited))
}

// editableChains have every shape, and limits that can be hidden. Half of them break one such limit.
func (c *cast) editableChains(jwtOnly bool) []string {
	binding := toUs
	binding.JWTOnly = jwtOnly
	next := func(chain string, key *sdjwt.PrivateKey, claims any) string {
		return must(sdjwt.Delegate(chain, key, claims, binding, sdjwt.Options{}))
	}
	hidable := func(constraint Constraint) any { return sdjwt.Disclose(must(encodeConstraint(constraint))) }
	open := func(exp time.Duration) jsontext.Value {
		return c.openClaims(members{"exp": sdjwt.Disclose(at(exp)), "payment_instrument": sdjwt.Disclose(visa)},
			sdjwt.Disclose(budget("60.00")), hidable(AllowedPayees{Allowed: []Merchant{bakery, florist}}),
			members{"type": "payment.amount_range", "currency": "EUR", "max": 5000, "min": sdjwt.Disclose(500)})
	}
	chains := []string{c.direct(nil), next(c.root(open(-time.Hour), nil), c.agent, closedClaims(nil))}
	for _, dates := range []members{
		{"exp": sdjwt.Disclose(at(-time.Hour))},
		{"execution_date": sdjwt.Disclose("2027-03-20")},
		{"exp": sdjwt.Disclose(at(time.Hour)), "execution_date": sdjwt.Disclose("2027-03-20"), "note": sdjwt.Disclose("rye")},
	} {
		chains = append(chains, c.direct(dates), next(c.credential(nil), c.user, closedClaims(dates)))
	}
	chains = append(chains, c.root(closedClaims(nil), members{"exp": sdjwt.Disclose(at(-time.Hour))}))
	for _, prefix := range []string{
		c.root(open(time.Hour), nil),
		next(c.credential(members{"name": sdjwt.Disclose("A. Customer")}), c.user, open(time.Hour)),
		next(c.open(budget("900.00")), c.agent, open(time.Hour)),
	} {
		for _, changes := range []members{
			nil, {"payee": florist}, {"note": sdjwt.Disclose("rye")},
			{"payment_amount": eur(499)}, {"payee": Merchant{ID: "casino", Name: "Casino"}}, {"payment_instrument": Instrument{ID: "visa-2", Type: "card"}},
		} {
			chains = append(chains, next(prefix, c.agent, closedClaims(changes)))
		}
		chains = append(chains, must(sdjwt.BindKey(next(prefix, c.agent, closedClaims(members{"cnf": cnf(c.user)})), c.user, toUs)))
	}
	return chains
}

// editor changes chains as someone can who has seen them all, and holds no key.
type editor struct {
	*rand.Rand
	chains []string
}

func (e *editor) edited() string {
	token := e.anyChain()
	for range 1 + e.IntN(2) {
		switch e.IntN(6) {
		case 0:
			token = e.editBytes(token)
		case 1:
			token = e.editPieces(token, "~~")
		default:
			token = e.editPieces(token, "~")
		}
	}
	return token
}

func (e *editor) anyChain() string { return e.chains[e.IntN(len(e.chains))] }

// editPieces works on whole links, or on JWTs and disclosures, as the separator decides.
func (e *editor) editPieces(token, separator string) string {
	pieces, others := strings.Split(token, separator), strings.Split(e.anyChain(), separator)
	i, j, k := e.IntN(len(pieces)), e.IntN(len(pieces)), e.IntN(len(others))
	switch e.IntN(9) {
	case 0, 1:
		pieces = slices.Delete(pieces, i, i+1)
	case 2:
		pieces = slices.Insert(pieces, i, others[k])
	case 3:
		pieces = slices.Insert(pieces, i, pieces[j])
	case 4:
		pieces[i], pieces[j] = pieces[j], pieces[i]
	case 5:
		pieces[i] = others[k]
	case 6:
		pieces = append(pieces[:i], others[k:]...)
	case 7:
		pieces[i] = twinSigned(pieces[i])
	default:
		pieces[i] = e.respelled(pieces[i])
	}
	return strings.Join(pieces, separator)
}

func (e *editor) editBytes(token string) string {
	const alphabet = "AQgw-_.~= \n\x00"
	i, char := e.IntN(len(token)+1), string(alphabet[e.IntN(len(alphabet))])
	before, after := token[:i], token[min(i+1, len(token)):]
	return []string{before, before + "~", before + after, before + char + after, before + char + token[i:], char + token, token + char}[e.IntN(7)]
}

// respelled writes the same bytes in other base64, or the same JSON with more space.
func (e *editor) respelled(piece string) string {
	if data, err := jose.Decode(piece); err == nil && e.IntN(2) == 0 {
		return jose.Encode(append(data, ' '))
	}
	if piece == "" {
		return piece
	}
	last := len(piece) - 1
	return []string{piece + "=", strings.NewReplacer("-", "+", "_", "/").Replace(piece), piece[:last] + string(piece[last]+1)}[e.IntN(3)]
}

// twinSigned turns the ES256 signature (r, s) of a JWT into (r, n−s), which verifies too.
func twinSigned(piece string) string {
	start := strings.LastIndexByte(piece, '.') + 1
	signature, err := jose.Decode(piece[start:])
	if err != nil || start == 0 || len(signature) != 64 {
		return piece
	}
	s := new(big.Int).SetBytes(signature[32:])
	s.Sub(elliptic.P256().Params().N, s).FillBytes(signature[32:])
	return piece[:start] + jose.Encode(signature)
}
