package api

import (
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

// A Party is an issuer, processor or merchant whose signature we know. A request may leave out the id.
type Party struct {
	ID string `json:"id,omitempty"`
	mandate.Party
}

// Parties is one page of parties.
type Parties struct {
	Parties []Party `json:"parties"`
	Next    *string `json:"next"`
}

// Role is what an API key may do.
type Role string

// The roles.
const (
	Agent     Role = "agent"
	Processor Role = "processor"
	Auditor   Role = "auditor"
	Admin     Role = "admin"
)

// AnyAccount is the account of an agent key whose holder authenticates users itself.
const AnyAccount = "*"

// KeySettings describes an API key.
type KeySettings struct {
	Role      Role       `json:"role" validate:"required,oneof=agent processor auditor admin"`
	Client    string     `json:"client" validate:"required,id"`
	Account   string     `json:"account,omitempty" validate:"required_if=Role agent,id"`
	ExpiresAt *time.Time `json:"expires_at,omitempty"` // nil for a key that never expires
}

// A Key is an API key. Its secret is only in the reply that made it.
type Key struct {
	ID     string `json:"id"`
	Secret string `json:"key,omitempty"`
	KeySettings
	CreatedAt time.Time `json:"created_at"`
}

// Keys is one page of API keys.
type Keys struct {
	Keys []Key   `json:"keys"`
	Next *string `json:"next"`
}

// Pause says whether new presentations and first redemptions are stopped.
type Pause struct {
	Paused *bool  `json:"paused" validate:"required"`
	Note   string `json:"note,omitempty" validate:"note"` // a request's reason, kept in the history
}
