package mandate

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/internal/jose"
	"github.com/mandated-ap2/mandated/sdjwt"
)

// Content is a mandate to be signed: an [Open], [Closed], [OpenCheckout] or [ClosedCheckout].
type Content interface {
	// Claims validates the mandate and returns it as a payload for [sdjwt.IssueRoot] or
	// [sdjwt.Delegate], which offer more options than [Issue] and [Delegate].
	Claims() (jsontext.Value, error)
}

// Open is an open Payment Mandate: leave for the holder of a key to pay within constraints.
type Open struct {
	Holder      *sdjwt.PublicKey // the agent's key; required
	Constraints []Constraint
	// Preset fixes each member of the payment that is not zero in it.
	Preset    Payment
	IssuedAt  time.Time
	ExpiresAt time.Time
}

// Closed is a closed Payment Mandate: one payment. Give one that a user signs
// an IssuedAt or an ExpiresAt, or it never goes stale.
type Closed struct {
	Payment   Payment
	Holder    *sdjwt.PublicKey // if set, an agent's chain must end with [sdjwt.BindKey] by this key
	IssuedAt  time.Time
	ExpiresAt time.Time
}

// Issue starts a chain: key, which is an issuer's, signs the user's mandate.
func Issue(key *sdjwt.PrivateKey, content Content) (string, error) {
	claims, err := content.Claims()
	if err != nil {
		return "", err
	}
	return sdjwt.IssueRoot(key, claims, sdjwt.Options{})
}

// Delegate adds a mandate to a chain that ends in an open mandate or a user credential, whose
// cnf names key. A [Closed] completes the chain, and an [Open] passes it on to another agent.
func Delegate(chain string, key *sdjwt.PrivateKey, content Content, binding sdjwt.Binding) (string, error) {
	claims, err := content.Claims()
	if err != nil {
		return "", err
	}
	return sdjwt.Delegate(chain, key, claims, binding, sdjwt.Options{})
}

// Disclose hides the entries of the last mandate's allow-lists that the payment does not need,
// so that a payee does not learn of the others. Call it before [Delegate], which binds what is shown.
func Disclose(chain string, payment Payment) (string, error) {
	return sdjwt.Present(chain, func(d sdjwt.Disclosure) bool {
		// An entry is at delegate_payload/0/constraints/i/allowed/j.
		isEntry := len(d.Path) == 6 && d.Path[2] == "constraints" && d.Path[4] == "allowed"
		return !isEntry || payment.needs(d.Value)
	})
}

func (p Payment) needs(entry jsontext.Value) bool {
	var payee Merchant
	var instrument Instrument
	var pisp PISP
	if cmp.Or(json.Unmarshal(entry, &payee), json.Unmarshal(entry, &instrument), json.Unmarshal(entry, &pisp)) != nil {
		return false
	}
	// Only the verifier knows which payees a website stands for.
	byWebsite := payee.ID == "" && payee.Website != ""
	return byWebsite || payee.ID == p.Payee.ID || instrument.same(p.Instrument) || (p.PISP != nil && pisp == *p.PISP)
}

// minted is the JSON of either mandate, in the order of AP2's schemas.
type minted struct {
	VCT           string           `json:"vct"`
	Constraints   []jsontext.Value `json:"constraints,omitzero"`
	TransactionID string           `json:"transaction_id,omitzero"`
	Payee         Merchant         `json:"payee,omitzero"`
	Amount        Amount           `json:"payment_amount,omitzero"`
	Instrument    Instrument       `json:"payment_instrument,omitzero"`
	PISP          *PISP            `json:"pisp,omitzero"`
	ExecutionDate time.Time        `json:"execution_date,omitzero"`
	Confirmation  struct {
		JWK *sdjwt.PublicKey `json:"jwk"`
	} `json:"cnf,omitzero"`
	IssuedAt  *int64 `json:"iat,omitzero"`
	ExpiresAt *int64 `json:"exp,omitzero"`
}

func newMinted(vct string, p Payment, holder *sdjwt.PublicKey, issuedAt, expiresAt time.Time) minted {
	m := minted{
		VCT: vct, TransactionID: p.TransactionID, Payee: p.Payee, Amount: p.Amount, Instrument: p.Instrument,
		PISP: p.PISP, ExecutionDate: p.ExecutionDate.UTC(), IssuedAt: unixSeconds(issuedAt), ExpiresAt: unixSeconds(expiresAt),
	}
	m.Confirmation.JWK = holder
	return m
}

func unixSeconds(t time.Time) *int64 {
	if t.IsZero() {
		return nil
	}
	return new(t.Unix())
}

// Claims implements [Content].
func (c Closed) Claims() (jsontext.Value, error) {
	claims, content, err := newMinted(payments.closed, c.Payment, c.Holder, c.IssuedAt, c.ExpiresAt).encode()
	if err == nil {
		_, err = readPayment(content)
	}
	if err != nil {
		return nil, fmt.Errorf("closed mandate: %w", err)
	}
	return claims, nil
}

// Claims implements [Content].
func (o Open) Claims() (jsontext.Value, error) {
	claims, err := o.encode(payments)
	if err != nil {
		return nil, fmt.Errorf("open mandate: %w", err)
	}
	return claims, nil
}

func (o Open) encode(of family) (_ jsontext.Value, err error) {
	if o.Holder == nil {
		return nil, errors.New("it needs a Holder: the public key of the agent that may use it")
	}
	m := newMinted(of.open, o.Preset, o.Holder, o.IssuedAt, o.ExpiresAt)
	m.Constraints = make([]jsontext.Value, len(o.Constraints))
	for i, constraint := range o.Constraints {
		if m.Constraints[i], err = encodeConstraint(constraint); err != nil {
			return nil, err
		}
		if _, known := of.constraints[constraint.Type()]; !known {
			return nil, fmt.Errorf("%s is not a constraint of %s", constraint.Type(), of.open)
		}
	}
	claims, content, err := m.encode()
	if err != nil {
		return nil, err
	}
	return claims, cmp.Or(refuseNUL(claims), new(openMandate).readPresets(content.Members))
}

// encode also reads the JSON back, so that the verifier's own rules can judge it.
func (m minted) encode() (jsontext.Value, sdjwt.Content, error) {
	claims, err := json.Marshal(m)
	if err != nil {
		return nil, sdjwt.Content{}, err
	}
	members, err := jose.ParseObject(claims)
	return claims, sdjwt.Content{JSON: claims, Members: members}, err
}

// encodeConstraint makes disclosures of the entries that AP2's schema marks as disclosable.
func encodeConstraint(constraint Constraint) (jsontext.Value, error) {
	if constraint == nil {
		return nil, errors.New("a constraint is nil")
	}
	if err := constraint.validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", constraint.Type(), err)
	}
	members := sdjwt.Members{"type": constraint.Type()}
	switch c := constraint.(type) {
	case AllowedPayees:
		members["allowed"] = disclosable(c.Allowed)
	case AllowedMerchants:
		members["allowed"] = disclosable(c.Allowed)
	case RequiredItems:
		members["items"] = disclosableRequirements(c.Items)
	case AllowedInstruments:
		members["allowed"] = disclosable(c.Allowed)
	}
	return sdjwt.Amend(constraint, members)
}

func disclosable[T any](entries []T) []sdjwt.Disclosable[T] {
	marked := make([]sdjwt.Disclosable[T], len(entries))
	for i, entry := range entries {
		marked[i] = sdjwt.Disclose(entry)
	}
	return marked
}
