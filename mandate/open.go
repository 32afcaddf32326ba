package mandate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/sdjwt"
)

// openMandate is the limits of an open mandate. It depends on the mandate's bytes alone, and is shared between reviews.
type openMandate struct {
	constraints []Constraint
	presets     []preset
	fault       *Refusal // why it cannot be enforced
	// withheld is where an undisclosed digest could hide a limit; nil if nowhere.
	withheld sdjwt.Path
}

func readOpenPayment(content sdjwt.Content) *openMandate {
	m := &openMandate{}
	presetErr, constraintFault := m.readPresets(content.Members), m.readConstraints(content.Members, paymentConstraints)
	if err := cmp.Or(refuseNUL(content.JSON), presetErr); err != nil {
		m.fault = Refuse(InvalidContent, "%v", err)
	}
	m.fault = cmp.Or(m.fault, constraintFault)
	for _, path := range content.Withheld {
		if m.withheld == nil && m.couldHideLimit(path) {
			m.withheld = path
		}
	}
	return m
}

func (m *openMandate) readConstraints(members sdjwt.Object, kinds map[string]constraintKind) *Refusal {
	list, err := optional[[]jsontext.Value](members, "constraints", nil)
	if err != nil {
		return Refuse(InvalidContent, "%v", err)
	}
	if list == nil {
		return nil
	}
	for _, raw := range *list {
		constraint, refusal := readConstraint(raw, kinds)
		if refusal != nil {
			return refusal
		}
		m.constraints = append(m.constraints, constraint)
	}
	return nil
}

// couldHideLimit judges an undisclosed digest below the mandate's top level. Whoever holds a mandate
// can drop any of its disclosures, even after delegation if the next hop is bound by issuer_jwt_hash.
// Dropping an entry of an allow-list only narrows it, but dropping a payee's id would leave its
// website, which may stand for more payees.
func (m *openMandate) couldHideLimit(path sdjwt.Path) bool {
	switch {
	case len(path) == 1 && path[0] == "payee":
		return slices.ContainsFunc(m.presets, func(p preset) bool { return p.byWebsite })
	case len(path) == 0 || path[0] != "constraints":
		return false
	case len(path) == 4 && path[2] == "allowed":
		list, _ := elementAt(m.constraints, path[1]).(AllowedPayees)
		return list.Allowed != nil && elementAt(list.Allowed, path[3]).ID == ""
	default:
		return len(path) <= 2
	}
}

func elementAt[T any](list []T, index string) (element T) {
	if i, err := strconv.Atoi(index); err == nil && i >= 0 && i < len(list) {
		return list[i]
	}
	return element
}

// checkWithheld refuses a mandate that may have been stripped of a limit. That includes the top level of its
// JWT, which may have an exp. A credential is exempt: withholding claims is its purpose, and SD-JWT VC keeps
// exp, nbf and cnf out of disclosures.
func (r *review) checkWithheld(l *link) {
	where := l.withheldAt()
	// Decoys are the issuer's promise about the user's mandate, and say nothing of what an agent signed.
	decoys := r.issuer.Decoys && l == r.chain.mandates()[0]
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

func (l *link) withheldAt() string {
	atTop := func(path sdjwt.Path) bool { return len(path) == 0 }
	switch {
	case slices.ContainsFunc(l.Claims().Withheld, atTop):
		return "among the claims of its JWT"
	case slices.ContainsFunc(l.content.Withheld, atTop):
		return "among its members"
	case l.open != nil && l.open.withheld != nil:
		return "in " + l.open.withheld.String()
	default:
		return ""
	}
}

// terms folds the constraints that only a ledger can enforce.
func (m *openMandate) terms(units BudgetUnits) (Terms, error) {
	var terms Terms
	for _, constraint := range m.constraints {
		switch c := constraint.(type) {
		case BudgetLimit:
			budget, err := c.inMinorUnits(units)
			if err != nil {
				return Terms{}, fmt.Errorf("%s: max %w", c.Type(), err)
			}
			terms.limitBudget(budget)
		case Recurrence:
			terms.limitRecurrence(c)
		}
	}
	if terms.Budget == nil && terms.Frequency == "" {
		terms.MaxUses = new(int64(1))
	}
	return terms, nil
}

// capsEachPayment reports whether the mandate itself limits the amount of one payment.
func (m *openMandate) capsEachPayment() bool {
	for _, constraint := range m.constraints {
		switch constraint.(type) {
		case AmountRange, BudgetLimit:
			return true
		}
	}
	return slices.ContainsFunc(m.presets, func(p preset) bool { return p.member == "payment_amount" })
}
