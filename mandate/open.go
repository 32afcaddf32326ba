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

func readOpen(content sdjwt.Content, of family) *openMandate {
	m := &openMandate{}
	readPresets := m.readPresets
	if of.open == checkouts.open {
		readPresets = m.readCheckoutPresets
	}
	presetErr, constraintFault := readPresets(content.Members), m.readConstraints(content.Members, of.constraints)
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
		merchants := merchantsIn(elementAt(m.constraints, path[1]))
		return merchants != nil && elementAt(merchants, path[3]).ID == ""
	case len(path) > 2 && path[2] == "items":
		return len(path) <= 4 // a requirement or its members, but not its acceptable_items
	default:
		return len(path) <= 2
	}
}

func merchantsIn(constraint Constraint) []Merchant {
	switch c := constraint.(type) {
	case AllowedPayees:
		return c.Allowed
	case AllowedMerchants:
		return c.Allowed
	default:
		return nil
	}
}

func constraintsOf[C Constraint](m *openMandate) (found []C) {
	for _, constraint := range m.constraints {
		if c, ok := constraint.(C); ok {
			found = append(found, c)
		}
	}
	return found
}

func elementAt[T any](list []T, index string) (element T) {
	if i, err := strconv.Atoi(index); err == nil && i >= 0 && i < len(list) {
		return list[i]
	}
	return element
}

// terms folds the constraints that only a ledger can enforce.
func (m *openMandate) terms(units BudgetUnits, byUser bool) (Terms, error) {
	// budget_units describes the issuer's software, so an agent's hop gets the lower of that reading and its notation's.
	if !byUser && units == MajorUnits {
		units = ""
	}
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
	if b := terms.Budget; b != nil {
		b.Delegated = !byUser && b.MaxIfMajor != 0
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
