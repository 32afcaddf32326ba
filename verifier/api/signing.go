package api

import (
	"time"

	"github.com/mandated-ap2/mandated/sdjwt"
)

// A SigningKeyState says whether one of the service's keys may sign, and whether it verifies.
type SigningKeyState string

// A key only moves down this list.
const (
	KeyActive    SigningKeyState = "active"    // may sign, and is published
	KeyRetired   SigningKeyState = "retired"   // signs no more, and is still published
	KeyWithdrawn SigningKeyState = "withdrawn" // signs no more, and is not published
)

// A SigningKey is the public half of a key that a replica has had.
type SigningKey struct {
	ID          string           `json:"id"`
	Signs       string           `json:"signs"`   // "receipts" or "checkpoints"
	Replica     string           `json:"replica"` // the one that published it
	State       SigningKeyState  `json:"state"`
	JWK         *sdjwt.PublicKey `json:"jwk"`
	CreatedAt   time.Time        `json:"created_at"`
	RetiredAt   time.Time        `json:"retired_at,omitzero"`
	WithdrawnAt time.Time        `json:"withdrawn_at,omitzero"`
}

// SigningKeys is a page of the service's keys.
type SigningKeys struct {
	Keys []SigningKey `json:"keys"`
	Next *string      `json:"next"`
}

// A Withdrawal says why a signing key can no longer be trusted.
type Withdrawal struct {
	Note string `json:"note" validate:"required,note"`
}
