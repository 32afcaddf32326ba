package mandate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/internal/jose"
	"github.com/mandated-ap2/mandated/sdjwt"
)

// checkAddressee checks that the agent meant this presentation for us. What a user signs
// is addressed to the agent, but a lone root that names an audience must name ours.
func (r *review) checkAddressee() {
	c := r.chain
	if aud := c.root().Claims().Members.Get("aud"); len(c.links) == 1 && aud != nil {
		r.checkAudience(aud)
	}
	if claims := c.agentsLastClaims(); claims != nil {
		r.checkAudience(claims.Get("aud"))
		r.checkNonce(claims.Text("nonce"))
	}
}

// agentsLastClaims is nil if the agent signed nothing.
func (c *chain) agentsLastClaims() sdjwt.Object {
	switch {
	case c.keyBinding != nil:
		return c.keyBinding.Claims
	case c.closedByUser():
		return nil
	default:
		return c.closed().Claims().Members
	}
}

func (r *review) checkAudience(aud jsontext.Value) {
	named := readAudiences(aud)
	ours := slices.ContainsFunc(named, func(name string) bool { return slices.Contains(r.policy.Audiences, name) })
	r.record("audience", nil, unless(ours, WrongAudience), func() string {
		return fmt.Sprintf("aud names %s; this verifier is %s", quote(strings.Join(named, ", ")), quote(strings.Join(r.policy.Audiences, ", ")))
	})
}

// readAudiences reads a string or an array of strings. Anything else names nobody.
func readAudiences(aud jsontext.Value) (names []string) {
	if aud.Kind() == '"' {
		return []string{string(jose.Unquote(aud))}
	}
	if json.Unmarshal(aud, &names) != nil {
		return nil
	}
	return names
}

func (r *review) checkNonce(nonce string) {
	want := r.presented.Nonce
	r.record("nonce", nil, unless(nonce != "" && (want == "" || nonce == want), WrongNonce), func() string {
		if want == "" {
			return fmt.Sprintf("the agent signed the nonce %s; any that is not empty will do", quote(nonce))
		}
		return fmt.Sprintf("the agent signed the nonce %s; the request expects %s", quote(nonce), quote(want))
	})
}
