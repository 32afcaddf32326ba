package mandate

import (
	"cmp"
	"time"
)

// Assessment is what a chain that verified says, and whether the checks that need no history allow it.
// It permits nothing unless Refusal is nil and every one of its Terms allows the payment.
type Assessment struct {
	// ID names the closed mandate by what was signed, so that every spelling of it has the same one.
	ID         string
	References References
	Token      string // as presented, without surrounding white space
	Signer     Signer
	MandateIDs []string // of the open mandates, the user's first
	// Payment is filled in even if it is refused, but only with members that are valid.
	Payment   Payment
	ExpiresAt time.Time // the earliest exp of the chain; zero if there is none
	// Terms is parallel to MandateIDs. It may be shorter after a refusal at or before [StageContent].
	Terms []Terms

	// DeferredReferences are the conditional_transaction_ids that the processor must confirm at redemption.
	DeferredReferences []string
	CheckoutID         string      // the checkout's own id, if one was shown
	CheckoutReferences *References // of the Checkout Mandate, if it verified and is for this transaction_id
	Relied             []Reliance  // the issuer first

	Refusal *Refusal // the first check that failed, or nil
	Stage   Stage    // where that check stands; zero with no refusal

	evidence
}

// Stage is a group of checks. A ledger puts its own between them.
type Stage int

// The stages, in the order in which they run.
const (
	StageValidity Stage = iota + 1 // times, audience and nonce
	StageContent                   // content, presets and constraints
	StageCheckout                  // the checkout and payment.reference
)

// Signer is whose authority a chain starts from.
type Signer struct {
	Issuer       string // the party's id
	Subject      string // the root's sub
	CredentialID string // the root's credential_id
	Holder       string // the RFC 7638 thumbprint of the root's cnf key
	Credential   bool   // whether the root is a user credential, rather than a mandate
}

// Check is the verdict of one check or constraint.
type Check struct {
	Name    string `json:"name"`              // such as "audience" or "payment.amount_range"
	Subject string `json:"subject,omitempty"` // such as "the closed mandate"; empty for the whole presentation
	Reason  Reason `json:"reason,omitempty"`  // empty if it passed
	Detail  string `json:"detail"`            // the values that were compared, in words
}

// Title says what was checked, such as "payment.budget of the user's open mandate".
func (c Check) Title() string {
	if c.Subject == "" {
		return c.Name
	}
	return c.Name + " of " + c.Subject
}

// Checks explains an assessment that this package made: every check in order, including those after
// the first failure. It runs them again, on the same evidence and at the same time.
func (a *Assessment) Checks() []Check {
	if a.chain == nil {
		return nil
	}
	r := review{Assessment: Assessment{evidence: a.evidence}, explaining: true}
	r.run()
	return r.checks
}

// AsFirstUse returns why the payment would be refused if its mandates had never been used, or nil.
func (a *Assessment) AsFirstUse() *Refusal {
	refusal := a.Refusal
	for _, terms := range a.Terms {
		if refusal == nil {
			refusal = cmp.Or(terms.CheckUses(0), terms.CheckBudget(0, a.Payment.Amount))
		}
	}
	return refusal
}
