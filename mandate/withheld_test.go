package mandate

import (
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/sdjwt"
)

func TestWithheldInTheUsersClosedMandate(t *testing.T) {
	hidden, exp, date := sdjwt.Withhold(1), at(time.Hour), "2027-03-20"
	for _, s := range []struct {
		name            string
		want            Reason
		claims, mandate members
	}{
		{"no date shown", WithheldConstraint, nil, members{"risk_data": hidden}},
		{"exp", WithheldConstraint, nil, members{"exp": hidden, "execution_date": date}},
		{"execution_date", WithheldConstraint, nil, members{"exp": exp, "execution_date": hidden}},
		{"the JWT's exp", WithheldConstraint, members{"exp": hidden}, nil},
		{"both dates shown", "", nil, members{"exp": sdjwt.Disclose(exp), "execution_date": sdjwt.Disclose(date), "risk_data": hidden}},
		{"a claim around a mandate with an exp", "", members{"email": hidden}, members{"exp": exp}},
		{"below the top level", "", nil, members{"risk_data": members{"device": hidden}}},
	} {
		root := func(c *cast) string { return c.root(closedClaims(s.mandate), s.claims) }
		play(t, []scenario{
			{s.name + " in a root", s.want, root},
			{s.name + " in a hop", s.want, func(c *cast) string { return hop(c.credential(nil), c.user, closedClaims(s.mandate), s.claims) }},
			{s.name + " from an issuer of decoys", "", func(c *cast) string { return root(c.setIssuer(Party{Decoys: true})) }},
		})
	}
}
