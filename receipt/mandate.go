package receipt

import (
	"cmp"
	"errors"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
)

// Mandate is a verifier's decision on one presentation. An acceptance does not
// say that anything was paid. A refusal is also a valid Payment Receipt.
type Mandate struct {
	Issuer   string
	IssuedAt time.Time
	// References gives the receipt its reference (SDHash) and presentation_hash (Presentation).
	// A token too broken to have an SDHash is referred to by Presentation. JWT is not signed.
	References mandate.References
	// AttemptID is a refusal's payment_id; with none, the reference is. An acceptance does not carry it.
	AttemptID string
	Refusal   *mandate.Refusal // nil for an acceptance
}

type mandateClaims struct {
	Issuer           string         `json:"iss"`
	IssuedAt         int64          `json:"iat"`
	Reference        string         `json:"reference"`
	PresentationHash string         `json:"presentation_hash"`
	Result           string         `json:"result"`
	Status           string         `json:"status,omitzero"`
	PaymentID        string         `json:"payment_id,omitzero"`
	Error            string         `json:"error,omitzero"`
	ErrorDescription string         `json:"error_description,omitzero"`
	Reason           mandate.Reason `json:"reason,omitzero"`
}

// Sign returns the receipt as a JWT.
func (m Mandate) Sign(key *sdjwt.PrivateKey) (string, error) {
	claims := mandateClaims{
		Issuer: m.Issuer, IssuedAt: m.IssuedAt.Unix(), Result: "success",
		Reference: cmp.Or(m.References.SDHash, m.References.Presentation), PresentationHash: m.References.Presentation,
	}
	if m.IssuedAt.IsZero() || claims.Reference == "" {
		return "", errors.New("a Mandate Receipt needs IssuedAt and References")
	}
	if r := m.Refusal; r != nil {
		claims.Result, claims.Status, claims.PaymentID = "error", statusError, cmp.Or(m.AttemptID, claims.Reference)
		claims.Error, claims.Reason = r.Reason.AP2Error(), r.Reason
		claims.ErrorDescription = cmp.Or(r.Detail, string(r.Reason))
	}
	return key.Sign(jwtType, claims)
}

// VerifyMandate reads a Mandate Receipt that one of keys signed. The caller
// checks that its References are those of the mandate that it presented.
func VerifyMandate(token string, keys sdjwt.KeySet) (*Mandate, error) {
	jwt, err := parse(token)
	if err != nil {
		return nil, err
	}
	if err := verifyByAny(jwt, keys); err != nil {
		return nil, err
	}
	r := reader{claims: jwt.Claims}
	m := &Mandate{
		Issuer: r.id("iss"), IssuedAt: r.issuedAt(),
		References: mandate.References{SDHash: r.requiredID("reference"), Presentation: r.id("presentation_hash")},
	}
	if !r.succeeded("result") {
		m.Refusal = &mandate.Refusal{Reason: mandate.Reason(r.id("reason")), Detail: r.description()}
		if id := r.id("payment_id"); id != m.References.SDHash {
			m.AttemptID = id
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	return m, nil
}

func verifyByAny(jwt *sdjwt.JWT, keys sdjwt.KeySet) error {
	kid := jwt.Header.KeyID
	var err error = mandate.Refuse(mandate.UntrustedIssuer, "none of the %d keys has the receipt's kid %.64q", len(keys.Keys), kid)
	for _, key := range keys.Keys {
		if key == nil || (kid != "" && key.ID() != "" && key.ID() != kid) {
			continue
		}
		if err = jwt.Verify(key); err == nil {
			return nil
		}
	}
	return asRefusal(err)
}
