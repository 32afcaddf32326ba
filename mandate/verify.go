package mandate

import (
	"errors"
	"slices"
	"time"
)

// Presentation is what an agent sends in order to pay.
type Presentation struct {
	PaymentMandate      string `json:"payment_mandate,omitempty"`  // the chain; the rest is optional
	CheckoutMandate     string `json:"checkout_mandate,omitempty"` // a chain; it settles payment.reference
	CheckoutJWT         string `json:"checkout_jwt,omitempty"`
	OpenCheckoutMandate string `json:"open_checkout_mandate,omitempty"` // with the disclosures that payment.reference hashed
	OpenCheckoutHash    string `json:"open_checkout_hash,omitempty"`    // can fail payment.reference, but never satisfy it
	Nonce               string `json:"nonce,omitempty"`                 // if set, the agent must have signed this one
}

// Policy is what the verifier expects. A blank Now is an error, and so is a blank Audiences for a payment.
type Policy struct {
	Audiences []string // the verifier's own names
	Now       time.Time
	// Prefer, if set, picks among issuers that share the root's key. Otherwise the first by id counts.
	Prefer func(issuer string) bool
}

func (p Policy) validate(trust *Trust) error {
	switch {
	case trust == nil:
		return errors.New("mandate: no Trust was given")
	case slices.Contains(p.Audiences, ""):
		return errors.New("mandate: Policy.Audiences has an empty name")
	case p.Now.IsZero():
		return errors.New("mandate: Policy.Now is not set")
	}
	return nil
}

func (p Policy) pick(issuers []Reliance) Reliance {
	for _, issuer := range issuers {
		if len(issuers) > 1 && p.Prefer != nil && p.Prefer(issuer.Party) {
			return issuer
		}
	}
	return issuers[0]
}

// Verifier assesses presentations, and is safe for concurrent use.
type Verifier struct{ cache *prefixCache }

// NewVerifier returns a Verifier that remembers about 24 MB of open mandates by their exact bytes, so that one
// which is reused costs no further signature check. Time and trust are judged afresh on every call.
func NewVerifier() *Verifier { return &Verifier{cache: newPrefixCache()} }

// Assess verifies the chain and runs every check that needs no history.
//
// The error is a [*Refusal] if the chain itself fails: its signatures, bindings, disclosures or types.
// Any other error is a blank trust or policy. A later failure is no error, but [Assessment.Refusal].
func (v *Verifier) Assess(p Presentation, trust *Trust, policy Policy) (*Assessment, error) {
	if len(policy.Audiences) == 0 {
		return nil, errors.New("mandate: Policy.Audiences must have at least one name")
	}
	if err := policy.validate(trust); err != nil {
		return nil, err
	}
	c, err := v.verifyChain(p.PaymentMandate, payments, trust, policy)
	if err != nil {
		return nil, refusalOf(err)
	}
	e := evidence{presented: p, trust: trust, policy: policy, chain: c}
	if p.CheckoutMandate != "" {
		if e.checkout, err = v.verifyChain(p.CheckoutMandate, checkouts, trust, policy); err != nil {
			e.checkoutFault = refusalOf(err)
		}
	}
	return e.assess(), nil
}

// Verified is a payment that passed every check as the first use of its mandates. Only [Verify] makes one.
type Verified struct{ assessment Assessment }

// Verify checks a presentation with no ledger, as if its mandates had never been used. It cannot tell
// a replay or an exhausted budget: for that, count against the assessment's [Terms].
//
// The error is a [*Refusal], unless trust or policy is blank.
func Verify(p Presentation, trust *Trust, policy Policy) (*Verified, error) {
	assessment, err := new(Verifier).Assess(p, trust, policy)
	if err != nil {
		return nil, err
	}
	if refusal := assessment.AsFirstUse(); refusal != nil {
		return nil, refusal
	}
	return &Verified{assessment: *assessment}, nil
}

// Payment returns what may be paid.
func (v *Verified) Payment() Payment { return v.assessment.Payment }

// Signer returns who authorised it. Whether they may spend from an account is for the caller to decide.
func (v *Verified) Signer() Signer { return v.assessment.Signer }

// Assessment returns the details: ids, references, terms, deferred references and checks.
func (v *Verified) Assessment() *Assessment { return new(v.assessment) }
