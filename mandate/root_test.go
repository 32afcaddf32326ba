package mandate

import (
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/sdjwt"
)

func TestARootMeansTheSameWithoutItsDisclosures(t *testing.T) {
	twoFaced := func(c *cast, mark func([]any) sdjwt.Disclosable[[]any]) string {
		claims := members{"cnf": cnf(c.agent), "delegate_payload": mark([]any{c.openClaims(nil, upTo50)})}
		return c.close(must(sdjwt.Issue(c.issuer, claims, sdjwt.Options{})), nil)
	}
	holding := func(claims members) func(*cast) string {
		return func(c *cast) string { return hop(c.credential(claims), c.user, closedClaims(nil), nil) }
	}
	play(t, []scenario{
		{"delegate_payload disclosed", BadDisclosure, func(c *cast) string { return twoFaced(c, sdjwt.Disclose) }},
		{"delegate_payload dropped", WrongType, func(c *cast) string { return twoFaced(c, sdjwt.Withhold) }},
		{"withheld claims and a disclosed vct", WrongType, holding(members{"vct": sdjwt.Disclose("bank.card")})},
		{"nothing withheld and no vct", "", holding(members{"vct": nil, "last_four": nil})},
		{"exp disclosed", BadDisclosure, holding(members{"exp": sdjwt.Disclose(at(time.Hour))})},
		{"nbf disclosed", BadDisclosure, holding(members{"nbf": sdjwt.Disclose(at(0))})},
		{"iss disclosed", BadDisclosure, holding(members{"iss": sdjwt.Disclose("bank")})},
		{"cnf disclosed", BadDisclosure, func(c *cast) string { return holding(members{"cnf": sdjwt.Disclose(cnf(c.user))})(c) }},
	})
}
