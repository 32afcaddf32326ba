package mandate

import (
	"errors"
	"fmt"
	"strings"

	"github.com/mandated-ap2/mandated/sdjwt"
)

// Reason is the stable name of why a presentation or a receipt was refused.
type Reason string

// Reasons that concern the chain, its times and its addressee.
const (
	Malformed            Reason = "malformed"             // not the one canonical spelling of a token
	TooLarge             Reason = "too_large"             // too many hops or disclosures, or JSON too deep
	UnsupportedAlgorithm Reason = "unsupported_algorithm" // a signature or hash algorithm that is not accepted
	UntrustedIssuer      Reason = "untrusted_issuer"      // no enrolled party has the signing key
	BadSignature         Reason = "bad_signature"         // a signature does not verify
	BadDisclosure        Reason = "bad_disclosure"        // the disclosures break RFC 9901, section 7.1
	BrokenChain          Reason = "broken_chain"          // a hop is not bound to the one before it
	WrongType            Reason = "wrong_type"            // not open mandates followed by a closed one of one family
	Expired              Reason = "expired"               // an exp has passed
	NotYetValid          Reason = "not_yet_valid"         // an nbf or iat lies ahead
	Stale                Reason = "stale"                 // a closed mandate with no exp was signed too long ago
	WrongAudience        Reason = "wrong_audience"        // addressed to another verifier
	WrongNonce           Reason = "wrong_nonce"           // the nonce is absent or not the expected one
)

// Reasons that concern what a mandate says and allows.
const (
	InvalidContent       Reason = "invalid_content"        // a member is absent or has an impossible value
	PresetChanged        Reason = "preset_changed"         // the payment differs from what an open mandate fixed
	UnknownConstraint    Reason = "unknown_constraint"     // a limit that cannot be enforced
	WithheldConstraint   Reason = "withheld_constraint"    // an undisclosed digest could hide a limit
	Unbounded            Reason = "unbounded"              // nothing caps what the user's mandate can spend
	AmountOutOfRange     Reason = "amount_out_of_range"    // outside payment.amount_range
	CurrencyMismatch     Reason = "currency_mismatch"      // not the currency of a range or budget
	PayeeNotAllowed      Reason = "payee_not_allowed"      // outside payment.allowed_payees
	InstrumentNotAllowed Reason = "instrument_not_allowed" // outside payment.allowed_payment_instruments
	PISPNotAllowed       Reason = "pisp_not_allowed"       // outside payment.allowed_pisps
	ExecutionDate        Reason = "execution_date"         // outside payment.execution_date
	CheckoutMismatch     Reason = "checkout_mismatch"      // the checkout is not the one being paid
	MerchantNotAllowed   Reason = "merchant_not_allowed"   // outside checkout.allowed_merchants
	LineItems            Reason = "line_items"             // the cart does not meet checkout.line_items
)

// Reasons that depend on earlier payments or on the account.
const (
	BudgetExceeded      Reason = "budget_exceeded"      // the payment would pass payment.budget
	BudgetUnitsUnclear  Reason = "budget_units_unclear" // only a budget read as major units would allow it
	MandateUsed         Reason = "mandate_used"         // a single-use mandate has been used
	OccurrencesExceeded Reason = "occurrences_exceeded" // max_occurrences has been reached
	TooSoon             Reason = "too_soon"             // the next recurrence is not due
	MandateRevoked      Reason = "mandate_revoked"      // an open mandate of the chain is revoked
	AccountUnknown      Reason = "account_unknown"      // no such account
	SignerNotAllowed    Reason = "signer_not_allowed"   // the signer may not sign for the account
	InstrumentUnknown   Reason = "instrument_unknown"   // the account has no such instrument
	OtherAccount        Reason = "other_account"        // the user's mandate belongs to another account
	PurchaseInFlight    Reason = "purchase_in_flight"   // another attempt holds money for the purchase
	PurchasePaid        Reason = "purchase_paid"        // the purchase is paid
	LimitExceeded       Reason = "limit_exceeded"       // past one of the account's own limits
)

// Reasons that only a receipt is refused for.
const (
	ReferenceUnknown   Reason = "reference_unknown"   // it matches no attempt
	ReferenceAmbiguous Reason = "reference_ambiguous" // it matches several
	WrongProcessor     Reason = "wrong_processor"     // its signer does not process this payment
	WrongMerchant      Reason = "wrong_merchant"      // its signer does not list the payee
)

// AP2Error returns the error code that AP2 receipts carry for the reason.
func (r Reason) AP2Error() string {
	switch r {
	case Malformed, TooLarge, UnsupportedAlgorithm, UntrustedIssuer, BadSignature, BadDisclosure, BrokenChain,
		Expired, NotYetValid, Stale, WrongAudience, WrongNonce:
		return "invalid_credential"
	case UnknownConstraint, WithheldConstraint, BudgetUnitsUnclear, Unbounded:
		return "unresolved_constraint"
	default:
		return "invalid_mandate"
	}
}

// Refusal is a decision against a presentation or a receipt.
type Refusal struct {
	Reason Reason `json:"reason"`
	// Detail names the cause and the values. It is short, valid UTF-8 and free of U+0000.
	Detail string `json:"detail"`
	// Unmatched is set if other enrolled keys could cure the refusal, as after a rotation.
	Unmatched *KeyQuery `json:"-"`
}

// KeyQuery is what a token says of the key that signed it. KeyID and Iss are unverified, and may be empty.
type KeyQuery struct {
	Role       Role
	KeyID, Iss string
}

const (
	maxDetailBytes = 300
	maxQuotedBytes = 64
)

// Refuse returns a refusal whose detail is safe to store and to sign, whatever the arguments hold.
func Refuse(reason Reason, format string, args ...any) *Refusal {
	return &Refusal{Reason: reason, Detail: clip(fmt.Sprintf(format, args...), maxDetailBytes)}
}

func (r *Refusal) Error() string { return string(r.Reason) + ": " + r.Detail }

// refusalOf gives an error from reading or verifying a token its reason.
func refusalOf(err error) *Refusal {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal
	}
	if fault, ok := errors.AsType[*sdjwt.Error](err); ok {
		return Refuse(Reason(fault.Reason), "%s", fault.Detail)
	}
	return Refuse(Malformed, "%v", err)
}

// clip makes text storable and at most limit bytes long.
func clip(text string, limit int) string {
	const ellipsis = "…"
	if len(text) > limit {
		text = text[:limit-len(ellipsis)] + ellipsis
	}
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "")
}

// quote cites a presented value briefly enough to leave room for the rest of a detail.
func quote(text string) string { return fmt.Sprintf("%q", clip(text, maxQuotedBytes)) }
