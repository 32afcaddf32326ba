package evidence

import (
	"slices"
	"strings"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/mandate"
)

// stateOf returns the state that an event put its attempt in; blank if it did not change it.
func stateOf(e *budget.Event) budget.State {
	if state, found := strings.CutPrefix(e.Type, "attempt."); found {
		return budget.State(state)
	}
	return ""
}

// isDecision reports whether an event is the first of its attempt.
func isDecision(e *budget.Event) bool {
	return stateOf(e) != "" && e.Data.Presentation.PaymentMandate != ""
}

// isSpelling reports whether an event keeps a resend that hashes differently.
func isSpelling(e *budget.Event) bool { return e.Type == "reference.added" }

// isOrder reports whether an event holds a Checkout Receipt of the purchase's merchant.
func isOrder(e *budget.Event) bool { return strings.HasPrefix(e.Type, "order.") }

// isReport reports whether an event holds a processor's receipt that ended its attempt.
func isReport(e *budget.Event) bool {
	state := stateOf(e)
	return e.Data.Receipt != "" && (state == budget.Succeeded || state == budget.Failed)
}

func referencesOf(e *budget.Event) mandate.References {
	return mandate.Identify(e.Data.Presentation.PaymentMandate).References
}

// formOf names the form of refs that a reference is; blank if it is none.
func formOf(refs mandate.References, reference string) string {
	i := slices.Index([]string{refs.SDHash, refs.JWT, refs.Presentation}, reference)
	if i < 0 || reference == "" {
		return ""
	}
	return []string{"sd_hash", "jwt", "presentation"}[i]
}
