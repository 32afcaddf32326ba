package receipt

import (
	"errors"
	"slices"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
)

// leeway is how far ahead of ours a processor's clock may be.
const leeway = 60 * time.Second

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
	Status                string `json:"status"`
	Issuer                string `json:"iss"`
	IssuedAt              int64  `json:"iat"`
	Reference             string `json:"reference"`
	PaymentID             string `json:"payment_id"`
	PSPConfirmationID     string `json:"psp_confirmation_id,omitzero"`
	NetworkConfirmationID string `json:"network_confirmation_id,omitzero"`
	Error                 string `json:"error,omitzero"`
	ErrorDescription      string `json:"error_description,omitzero"`
	DeclineCode           string `json:"decline_code,omitzero"`
}

// Sign returns the receipt as a JWT.
func (p Payment) Sign(key *sdjwt.PrivateKey) (string, error) {
	if p.IssuedAt.IsZero() || p.Reference == "" || (p.Success && p.PaymentID == "") {
		return "", errors.New("a Payment Receipt needs IssuedAt, a Reference and, on success, a PaymentID")
	}
	claims := paymentClaims{
		Status: statusError, Issuer: p.Issuer, IssuedAt: p.IssuedAt.Unix(), Reference: p.Reference,
		PaymentID: p.PaymentID, PSPConfirmationID: p.PSPConfirmationID, NetworkConfirmationID: p.NetworkConfirmationID,
		Error: p.Error, ErrorDescription: p.ErrorDescription, DeclineCode: p.DeclineCode,
	}
	if p.Success {
		claims.Status = statusSuccess
	}
	return key.Sign(jwtType, claims)
}

// VerifiedPayment is a Payment Receipt that a trusted processor signed. Only
// [VerifyPayment] makes one. Whether that processor handles the payment that it
// refers to is for the caller to check.
type VerifiedPayment struct {
	claims  Payment
	token   string
	signers []mandate.Reliance
}

// VerifyPayment checks a receipt's signer and content. It may be of any age, but not from the future.
func VerifyPayment(token string, trust *mandate.Trust, now time.Time) (*VerifiedPayment, error) {
	if trust == nil || now.IsZero() {
		return nil, errors.New("verifying a Payment Receipt needs a Trust and the time")
	}
	jwt, err := parse(token)
	if err != nil {
		return nil, err
	}
	signers, err := trust.Signers(mandate.Processor, jwt, jwt.Claims.Text("iss"), now)
	if err != nil {
		return nil, err
	}
	claims, err := readPayment(jwt.Claims)
	if err != nil {
		return nil, err
	}
	if claims.IssuedAt.After(now.Add(leeway)) {
		return nil, mandate.Refuse(mandate.NotYetValid, "the receipt's iat is %s, but the time is %s",
			claims.IssuedAt.Format(time.RFC3339), now.UTC().Format(time.RFC3339))
	}
	return &VerifiedPayment{claims: claims, token: jwt.String(), signers: signers}, nil
}

func readPayment(claims sdjwt.Object) (Payment, error) {
	r := reader{claims: claims}
	p := Payment{
		Issuer: r.id("iss"), IssuedAt: r.issuedAt(), Reference: r.requiredID("reference"), Success: r.succeeded("status"),
		PaymentID: r.id("payment_id"), PSPConfirmationID: r.id("psp_confirmation_id"), NetworkConfirmationID: r.id("network_confirmation_id"),
		Error: r.id("error"), ErrorDescription: r.description(), DeclineCode: r.id("decline_code"),
	}
	if p.Success {
		r.requiredID("payment_id")
	}
	return p, r.err
}

// Claims returns what the receipt says. Its text is bounded, valid UTF-8 and free of U+0000.
func (v *VerifiedPayment) Claims() Payment { return v.claims }

// Token returns the receipt's exact bytes, without surrounding white space.
func (v *VerifiedPayment) Token() string { return v.token }

// Signers returns each processor that is enrolled with the signing key.
func (v *VerifiedPayment) Signers() []mandate.Reliance { return slices.Clone(v.signers) }
