package budget

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net/url"
	"strings"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

// A Key names a row within its account.
type Key struct {
	Account string
	ID      string
}

// An Attempt is one closed Payment Mandate and what became of it.
type Attempt struct {
	Key
	Seq           int64 // of the event that decided it
	CreatedAt     time.Time
	Client        string
	TransactionID string
	Cart          string // a digest of the payee and the checkout's own id, if we saw the checkout
	PayeeID       string
	Amount        mandate.Amount
	MandateIDs    []string

	State     State
	Late      bool      // it succeeded after its hold was released
	Deadline  time.Time // when the state ends by itself or, if it is Unknown, of the next inquiry
	Processor string
	PaymentID string

	AttemptDetails
}

// AttemptDetails is the part of an attempt that no query looks at.
type AttemptDetails struct {
	AP2Version   string             `json:"ap2_version"`
	References   mandate.References `json:"references"`
	PayeeName    string             `json:"payee_name,omitempty"`
	PayeeWebsite string             `json:"payee_website,omitempty"`
	Instrument   mandate.Instrument `json:"instrument"`
	// Deferred is the open checkout hashes that the processor must match.
	Deferred  []string  `json:"deferred,omitempty"`
	NotBefore time.Time `json:"not_before,omitzero"`

	Secret         string    `json:"secret,omitempty"`
	TokenExpiresAt time.Time `json:"token_expires_at,omitzero"` // zero if it never got a token
	AcceptedSeq    int64     `json:"accepted_seq,omitzero"`     // of the event with our acceptance
	// Guarded says that, when the token was issued, nobody could charge without redeeming it.
	Guarded    bool      `json:"guarded,omitzero"`
	RedeemedAt time.Time `json:"redeemed_at,omitzero"`
	// Overtaken says that a late success paid the purchase when this attempt could not be cancelled.
	Overtaken bool `json:"overtaken,omitzero"`
	// Restored says that it held money in a backup, so the ledger may have forgotten how it ended.
	Restored bool `json:"restored,omitzero"`
	// Credential is what the processor was given, kept so that it gets the same again.
	Credential string `json:"credential,omitempty"`

	Reviewed     bool      `json:"reviewed,omitzero"` // it waits or waited for a person
	UnknownSince time.Time `json:"unknown_since,omitzero"`
	Overdue      string    `json:"overdue,omitempty"` // the exception for having been unknown too long

	Ending  Ending   `json:"ending,omitzero"`
	Refunds []Refund `json:"refunds,omitempty"`
}

// An Ending says how an attempt ended.
type Ending struct {
	Reason                mandate.Reason `json:"reason,omitempty"` // ours
	RetryAt               time.Time      `json:"retry_at,omitzero"`
	Error                 string         `json:"error,omitempty"`
	ErrorDescription      string         `json:"error_description,omitempty"`
	DeclineCode           string         `json:"decline_code,omitempty"`
	PSPConfirmationID     string         `json:"psp_confirmation_id,omitempty"`
	NetworkConfirmationID string         `json:"network_confirmation_id,omitempty"`
	Receipt               string         `json:"receipt,omitempty"`
}

// Payee returns the payee as the closed mandate names it.
func (a *Attempt) Payee() mandate.Merchant {
	return mandate.Merchant{ID: a.PayeeID, Name: a.PayeeName, Website: a.PayeeWebsite}
}

// IdempotencyKey is the key under which a processor charges for this attempt.
func (a *Attempt) IdempotencyKey() string { return "mandated-" + a.ID }

// Redeemed reports whether a.Processor redeemed the token, rather than only reporting an outcome.
func (a *Attempt) Redeemed() bool { return !a.RedeemedAt.IsZero() }

func (a *Attempt) gotToken() bool { return !a.TokenExpiresAt.IsZero() }

// chargeable includes an attempt whose approval, and so whose token, a restore may have forgotten.
func (a *Attempt) chargeable() bool { return a.gotToken() || a.Restored }

func (a *Attempt) redeemable(now time.Time) bool {
	return a.State == Pending && !a.Overtaken && now.Before(a.TokenExpiresAt)
}

const tokenPrefix = "mt_"

// A token carries the attempt's id, so that it needs no route of its own.
func (a *Attempt) token() string { return tokenPrefix + a.ID + "." + a.Secret }

func (a *Attempt) hasToken(token string) bool {
	return a.gotToken() && subtle.ConstantTimeCompare([]byte(a.token()), []byte(token)) == 1
}

// attemptIDOf returns text that is safe to look up, whatever the token holds.
func attemptIDOf(token string) string {
	id, _, _ := strings.Cut(strings.TrimPrefix(token, tokenPrefix), ".")
	return url.PathEscape(id)
}

func (a *Attempt) samePurchase(other *Attempt) bool {
	return a.TransactionID == other.TransactionID || (a.Cart != "" && a.Cart == other.Cart)
}

// digest names a list of texts, none of which holds a NUL.
func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}
