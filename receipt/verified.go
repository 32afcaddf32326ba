package receipt

import (
	"errors"
	"slices"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

// verified is a receipt that a trusted party signed.
type verified[C any] struct {
	claims  C
	token   string
	signers []mandate.Reliance
}

func verify[C any](token string, role mandate.Role, trust *mandate.Trust, now time.Time, read func(*reader) C) (v verified[C], err error) {
	if trust == nil || now.IsZero() {
		return v, errors.New("verifying a receipt needs a Trust and the time")
	}
	jwt, err := parse(token)
	if err != nil {
		return v, err
	}
	signers, err := trust.Signers(role, jwt, jwt.Claims.Text("iss"), now)
	if err != nil {
		return v, err
	}
	r := &reader{claims: jwt.Claims}
	claims, issuedAt := read(r), r.issuedAt()
	if r.err != nil {
		return v, r.err
	}
	if issuedAt.After(now.Add(mandate.Leeway)) {
		return v, mandate.Refuse(mandate.NotYetValid, "the receipt's iat is %s, but the time is %s",
			issuedAt.Format(time.RFC3339), now.UTC().Format(time.RFC3339))
	}
	return verified[C]{claims: claims, token: jwt.String(), signers: signers}, nil
}

// Claims returns what the receipt says. Its text is bounded, valid UTF-8 and free of U+0000.
func (v *verified[C]) Claims() C { return v.claims }

// Token returns the receipt's exact bytes, without surrounding white space.
func (v *verified[C]) Token() string { return v.token }

// Signers returns each party of the receipt's role that is enrolled with the signing key.
func (v *verified[C]) Signers() []mandate.Reliance { return slices.Clone(v.signers) }
