package mandate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/internal/jose"
	"github.com/mandated-ap2/mandated/sdjwt"
)

// Constraint is one limit of an open mandate: an [AmountRange], [AllowedPayees], [AllowedInstruments],
// [AllowedPISPs], [ExecutionWindow], [BudgetLimit], [Recurrence] or [CheckoutReference]; or, in a
// Checkout Mandate, [AllowedMerchants] or [RequiredItems].
type Constraint interface {
	// Type returns AP2's name for the constraint, such as "payment.budget".
	Type() string

	// validate reports a value that the constraint cannot have.
	validate() error
	rule
}

// rule is a constraint or a preset.
type rule interface {
	// judge returns why the payment under review breaks the rule, or "".
	judge(*review) Reason
	// explain sets the payment's value beside the limit, in words that fit either verdict.
	explain(*review) string
}

// constraintKind is the schema of one type of constraint.
type constraintKind struct {
	decode             func(jsontext.Value) (Constraint, error)
	required, optional []string
}

var paymentConstraints = map[string]constraintKind{
	AmountRange{}.Type():        {decodeAs[AmountRange], []string{"currency", "max"}, []string{"min"}},
	AllowedPayees{}.Type():      {decodeAs[AllowedPayees], []string{"allowed"}, nil},
	AllowedInstruments{}.Type(): {decodeAs[AllowedInstruments], []string{"allowed"}, nil},
	AllowedPISPs{}.Type():       {decodeAs[AllowedPISPs], []string{"allowed"}, nil},
	ExecutionWindow{}.Type():    {decodeAs[ExecutionWindow], nil, []string{"not_before", "not_after"}},
	BudgetLimit{}.Type():        {decodeAs[BudgetLimit], []string{"currency", "max"}, nil},
	Recurrence{}.Type():         {decodeAs[Recurrence], []string{"frequency"}, []string{"max_occurrences"}},
	CheckoutReference{}.Type():  {decodeAs[CheckoutReference], []string{"conditional_transaction_id"}, nil},
}

var checkoutConstraints = map[string]constraintKind{
	AllowedMerchants{}.Type(): {decodeAs[AllowedMerchants], []string{"allowed"}, nil},
	RequiredItems{}.Type():    {decodeRequiredItems, []string{"items"}, nil},
}

func decodeAs[C Constraint](raw jsontext.Value) (Constraint, error) {
	var constraint C
	if err := json.Unmarshal(raw, &constraint); err != nil {
		return nil, plainJSONError(err)
	}
	return constraint, constraint.validate()
}

// readConstraint refuses whatever it does not fully understand, since that might be a limit.
func readConstraint(raw jsontext.Value, kinds map[string]constraintKind) (Constraint, *Refusal) {
	members, err := jose.ParseObject(raw)
	if err != nil {
		return nil, Refuse(InvalidContent, "a constraint is not a JSON object")
	}
	name := members.Text("type")
	kind, known := kinds[name]
	if !known {
		return nil, Refuse(UnknownConstraint, "the constraint type %s is unknown, so it cannot be enforced", quote(name))
	}
	if refusal := kind.checkMembers(name, members); refusal != nil {
		return nil, refusal
	}
	constraint, err := kind.decode(raw)
	switch {
	case errors.Is(err, errUnknownFrequency), errors.Is(err, errUnknownMember):
		return nil, Refuse(UnknownConstraint, "%s: %v", name, err)
	case err != nil:
		return nil, Refuse(InvalidContent, "%s: %v", name, err)
	}
	return constraint, nil
}

func (k constraintKind) checkMembers(constraintType string, members sdjwt.Object) *Refusal {
	for _, member := range members {
		name := string(member.Name)
		known := name == "type" || slices.Contains(k.required, name) || slices.Contains(k.optional, name)
		if !known && member.Value.Kind() != 'n' {
			return Refuse(UnknownConstraint, "%s has the unknown member %s, which cannot be enforced", constraintType, quote(string(member.Name)))
		}
	}
	for _, name := range k.required {
		if members.Get(name) == nil {
			return Refuse(InvalidContent, "%s has no %s", constraintType, name)
		}
	}
	return nil
}

// unless is the verdict of a rule: nothing if it holds, and otherwise its reason.
func unless(holds bool, reason Reason) Reason {
	if holds {
		return ""
	}
	return reason
}

// listLabels names the first few entries of an allow-list.
func listLabels[T interface{ label() string }](entries []T) string {
	const shown = 3
	if len(entries) == 0 {
		return "none, as no entry is disclosed"
	}
	var labels []string
	for _, entry := range entries[:min(shown, len(entries))] {
		labels = append(labels, entry.label())
	}
	if len(entries) > shown {
		labels = append(labels, fmt.Sprintf("%d more", len(entries)-shown))
	}
	return strings.Join(labels, ", ")
}
