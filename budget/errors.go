package budget

import (
	"errors"
	"fmt"

	"github.com/mandated-ap2/mandated/mandate"
)

// Besides these, the ledger's methods return a *[Conflict] or a *[mandate.Refusal].
var (
	// ErrNotFound says that there is no such attempt, mandate, account or exception.
	ErrNotFound = errors.New("not found")
	// ErrPaused says that payments are paused. Nothing was stored.
	ErrPaused = errors.New("payments are paused")
	// ErrFrozen says that the account is frozen. Nothing was stored.
	ErrFrozen = errors.New("the account is frozen")
	// ErrOverloaded says that the writer's queue is full. Nothing was stored.
	ErrOverloaded = errors.New("the ledger's queue is full")
	// ErrUnavailable says that the database did not confirm the change. It may have
	// been stored all the same, so send the same request again.
	ErrUnavailable = errors.New("the database did not answer")
)

// A Conflict is a request that the present state does not allow. Unlike a refusal
// it is neither signed nor stored, and the same request may work later.
type Conflict struct {
	Reason string
	Detail string
}

func (c *Conflict) Error() string { return c.Reason + ": " + c.Detail }

// The reasons of a [Conflict].
const (
	OtherClient    = "other_client"
	OtherAccount   = "other_account"
	AttemptLive    = "attempt_live"
	OutcomeUnknown = "outcome_unknown"
	TokenSpent     = "token_spent"
	NotDue         = "not_due"
	WrongState     = "wrong_state"
	RefundDiffers  = "refund_differs"
)

func conflict(reason, format string, args ...any) error {
	return &Conflict{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

// Reasons that only the ledger gives: for a redemption, a refund, and for a hold that it released itself.
const (
	TokenUnknown     mandate.Reason = "token_unknown"
	ScopeMismatch    mandate.Reason = "scope_mismatch"
	TokenExpired     mandate.Reason = "token_expired"
	AttemptCancelled mandate.Reason = "cancelled"
	ReviewDenied     mandate.Reason = "review_denied"
	RefundTooLarge   mandate.Reason = "refund_too_large"
)
