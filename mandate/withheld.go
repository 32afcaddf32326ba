package mandate

import "fmt"

// checkWithheld refuses a mandate that may have been stripped of a limit, which takes no key.
func (r *review) checkWithheld(c *chain, l *link) {
	where := l.withheldAt()
	// Decoys are the issuer's promise about the user's mandate, and say nothing of what an agent signed.
	decoys := c.issuer.Decoys && l == c.mandates()[0]
	r.record("disclosures", l, unless(where == "" || decoys, WithheldConstraint), func() string {
		switch {
		case where == "":
			return "no limit is withheld"
		case decoys:
			return fmt.Sprintf("a digest %s is undisclosed; the issuer promises that it is a decoy", where)
		default:
			return fmt.Sprintf("a digest %s is undisclosed, and could hide a limit; disclose it, or mark an issuer that pads with decoys", where)
		}
	})
}

// withheldAt says where a limit could be hidden, if anywhere. A closed mandate's limits are its dates,
// and a JWT's is its exp, so others of their members may be withheld once those are shown.
func (l *link) withheldAt() string {
	switch {
	case withholdsMembers(l.Claims()) && l.jwtLife.exp.IsZero() && l.mandateLife.exp.IsZero():
		return "among the claims of its JWT, which shows no exp,"
	case withholdsMembers(l.content) && (l.open != nil || !l.showsBothDates()):
		return "among its members"
	case l.open != nil && l.open.withheld != nil:
		return "in " + l.open.withheld.String()
	default:
		return ""
	}
}

func (l *link) showsBothDates() bool {
	return !l.mandateLife.exp.IsZero() && l.content.Members.Get("execution_date") != nil
}
