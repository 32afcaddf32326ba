package receipt

import (
	"errors"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
)

// Payment is a processor's report that a payment was made, or was not.
type Payment struct {
	Issuer    string
	IssuedAt  time.Time
	Reference string // any of the closed mandate's [mandate.References]
	Success   bool

	PaymentID             string // required on success
	PSPConfirmationID     string
	NetworkConfirmationID string

	Error            string
	ErrorDescription string
	DeclineCode      string // the payment rail's own
}

type paymentClaims struct {
	Status                string  `json:"status"`
	Issuer                string  `json:"iss"`
	IssuedAt              int64   `json:"iat"`
	Reference             string  `json:"reference"`
	PaymentID             string  `json:"payment_id"`
	PSPConfirmationID     *string `json:"psp_confirmation_id,omitzero"`
	NetworkConfirmationID *string `json:"network_confirmation_id,omitzero"`
	Error                 *string `json:"error,omitzero"`
	ErrorDescription      *string `json:"error_description,omitzero"`
	DeclineCode           string  `json:"decline_code,omitzero"`
}

// Sign returns the receipt as a JWT.
func (p Payment) Sign(key *sdjwt.PrivateKey) (string, error) {
	if p.IssuedAt.IsZero() || p.Reference == "" || (p.Success && p.PaymentID == "") {
		return "", errors.New("a Payment Receipt needs IssuedAt, a Reference and, on success, a PaymentID")
	}
	claims := paymentClaims{
		Status: status(p.Success), Issuer: p.Issuer, IssuedAt: p.IssuedAt.Unix(), Reference: p.Reference,
		PaymentID: p.PaymentID, DeclineCode: p.DeclineCode,
		PSPConfirmationID: member(p.PSPConfirmationID, p.Success), NetworkConfirmationID: member(p.NetworkConfirmationID, p.Success),
		Error: member(p.Error, !p.Success), ErrorDescription: member(p.ErrorDescription, !p.Success),
	}
	return key.Sign(jwtType, claims)
}

// VerifiedPayment is a Payment Receipt that a trusted processor signed. Only
// [VerifyPayment] makes one. Whether that processor handles the payment that it
// refers to is for the caller to check.
type VerifiedPayment struct{ verified[Payment] }

// VerifyPayment checks a receipt's signer and content. It may be of any age, but not from the future.
func VerifyPayment(token string, trust *mandate.Trust, now time.Time) (*VerifiedPayment, error) {
	v, err := verify(token, mandate.Processor, trust, now, readPayment)
	if err != nil {
		return nil, err
	}
	return &VerifiedPayment{v}, nil
}

func readPayment(r *reader) Payment {
	p := Payment{
		Issuer: r.id("iss"), IssuedAt: r.issuedAt(), Reference: r.requiredID("reference"), Success: r.succeeded("status"),
		PaymentID: r.id("payment_id"), PSPConfirmationID: r.id("psp_confirmation_id"), NetworkConfirmationID: r.id("network_confirmation_id"),
		Error: r.id("error"), ErrorDescription: r.description(), DeclineCode: r.id("decline_code"),
	}
	if p.Success {
		r.requiredID("payment_id")
	}
	return p
}
