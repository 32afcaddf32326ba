package receipt

import (
	"errors"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
)

// Checkout is a merchant's report that it took an order, or did not.
type Checkout struct {
	Issuer    string
	IssuedAt  time.Time
	Reference string // any of the closed Checkout Mandate's [mandate.References]
	Success   bool

	OrderID string // required on success

	Error            string
	ErrorDescription string
}

type checkoutClaims struct {
	Status           string  `json:"status"`
	Issuer           string  `json:"iss"`
	IssuedAt         int64   `json:"iat"`
	Reference        string  `json:"reference"`
	OrderID          string  `json:"order_id,omitzero"`
	Error            *string `json:"error,omitzero"`
	ErrorDescription *string `json:"error_description,omitzero"`
}

// Sign returns the receipt as a JWT.
func (c Checkout) Sign(key *sdjwt.PrivateKey) (string, error) {
	if c.IssuedAt.IsZero() || c.Reference == "" || (c.Success && c.OrderID == "") {
		return "", errors.New("a Checkout Receipt needs IssuedAt, a Reference and, on success, an OrderID")
	}
	return key.Sign(jwtType, checkoutClaims{
		Status: status(c.Success), Issuer: c.Issuer, IssuedAt: c.IssuedAt.Unix(), Reference: c.Reference, OrderID: c.OrderID,
		Error: member(c.Error, !c.Success), ErrorDescription: member(c.ErrorDescription, !c.Success),
	})
}

// VerifiedCheckout is a Checkout Receipt that a trusted merchant signed. Only [VerifyCheckout]
// makes one. Whether that merchant lists the payee is for the caller to check.
type VerifiedCheckout struct{ verified[Checkout] }

// VerifyCheckout checks a receipt's signer and content. It may be of any age, but not from the future.
func VerifyCheckout(token string, trust *mandate.Trust, now time.Time) (*VerifiedCheckout, error) {
	v, err := verify(token, mandate.MerchantRole, trust, now, readCheckout)
	if err != nil {
		return nil, err
	}
	return &VerifiedCheckout{v}, nil
}

func readCheckout(r *reader) Checkout {
	c := Checkout{
		Issuer: r.id("iss"), IssuedAt: r.issuedAt(), Reference: r.requiredID("reference"), Success: r.succeeded("status"),
		OrderID: r.id("order_id"), Error: r.id("error"), ErrorDescription: r.description(),
	}
	if c.Success {
		r.requiredID("order_id")
	}
	return c
}
