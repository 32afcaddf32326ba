package verifier

import (
	"net/http"
	"regexp"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// A counsel is written for a model to act on. It never quotes the request, so nothing can be injected through it.
type counsel struct {
	next   api.NextAction
	advice string
}

var (
	fixTheChain  = counsel{api.NewMandate, "Nothing was paid. The mandate is not well made: fix what the detail names, then sign and present a new closed mandate."}
	outsideTerms = counsel{api.AskUser, "Nothing was paid. The user's mandate does not allow this payment: choose something that it allows, or ask the user to approve this one."}
	usedUp       = counsel{api.AskUser, "Nothing was paid. The user's mandate has too little left: ask the user to approve this payment or to sign a new mandate."}
	reissue      = counsel{api.AskUser, "Nothing was paid. This mandate cannot be used as it is: ask the user for a new one."}
	notSetUp     = counsel{api.Stop, "Nothing was paid. The account or issuer is not set up for this mandate, and only the operator can change that."}
	doNotRepay   = counsel{api.Wait, "Do not pay again: a payment may be under way. Check its status later."}
	resendLater  = counsel{api.Wait, "Send this same request again later. Do not sign another mandate for this purchase."}
)

// counselByReason lacks the reasons for which fixTheChain is the answer.
var counselByReason = map[mandate.Reason]counsel{
	mandate.UntrustedIssuer:  notSetUp,
	mandate.AccountUnknown:   notSetUp,
	mandate.SignerNotAllowed: notSetUp,
	mandate.OtherAccount:     notSetUp,

	mandate.Expired:            {api.AskUser, "Nothing was paid. If only the closed mandate has expired, sign a new one; otherwise ask the user for a new mandate."},
	mandate.Stale:              {api.NewMandate, "Nothing was paid. Sign a fresh closed mandate and present it within 15 minutes."},
	mandate.NotYetValid:        {api.Wait, "Nothing was paid. Check your clock, or wait until the mandate is valid, then present a new closed mandate."},
	mandate.WithheldConstraint: {api.NewMandate, "Nothing was paid. Disclose every constraint and member of the user's mandate, and present a new closed mandate."},
	mandate.UnknownConstraint:  reissue,
	mandate.Unbounded:          reissue,
	mandate.BudgetUnitsUnclear: {api.AskUser, "Nothing was paid. The budget's unit is unclear: ask the user to approve this payment, or the operator to set the issuer's budget_units."},
	mandate.MandateRevoked:     {api.Stop, "Nothing was paid. The mandate has been revoked: do not use it again."},

	mandate.PresetChanged:        outsideTerms,
	mandate.AmountOutOfRange:     outsideTerms,
	mandate.CurrencyMismatch:     outsideTerms,
	mandate.PayeeNotAllowed:      outsideTerms,
	mandate.InstrumentNotAllowed: outsideTerms,
	mandate.PISPNotAllowed:       outsideTerms,
	mandate.ExecutionDate:        outsideTerms,
	mandate.MerchantNotAllowed:   outsideTerms,
	mandate.LineItems:            outsideTerms,
	mandate.InstrumentUnknown:    {api.NewMandate, "Nothing was paid. List the account's instruments, and present a new closed mandate with one of them."},
	mandate.CheckoutMismatch:     {api.NewMandate, "Nothing was paid. The payment does not match the checkout: get the merchant's checkout again, and sign a new closed mandate for exactly that."},

	mandate.PurchaseInFlight:    doNotRepay,
	mandate.PurchasePaid:        {api.Done, "This purchase has been paid already. Do not pay again."},
	mandate.BudgetExceeded:      usedUp,
	mandate.MandateUsed:         usedUp,
	mandate.OccurrencesExceeded: usedUp,
	mandate.TooSoon:             {api.Wait, "Nothing was paid. The mandate's next use is not due: present a new closed mandate from retry_at on."},
	mandate.LimitExceeded:       {api.AskUser, "Nothing was paid. The account's limits do not allow this payment: tell the user, and do not split or repeat it."},

	budget.TokenExpired:     {api.NewMandate, "Nothing was paid, and the token has lapsed. To pay after all, present a new closed mandate."},
	budget.AttemptCancelled: {api.Stop, "Nothing was paid: the payment was cancelled."},
	budget.ReviewDenied:     {api.Stop, "Nothing was paid: a person denied this payment. Do not try it again."},
}

var counselByState = map[budget.State]counsel{
	budget.Review:    {api.Wait, "A person is reviewing this payment. Send the same mandate again later to get the token; do not sign another."},
	budget.Pending:   {api.UseToken, "Give the token to the merchant before it expires. If you hear nothing, send the same request again; do not sign another mandate."},
	budget.Submitted: {api.Wait, "The processor is charging. Do not pay again; check the status later."},
	budget.Unknown:   {api.Wait, "The payment may have gone through. Do not retry, and do not report it as failed; check the status later."},
	budget.Succeeded: {api.Done, "The payment went through. Do not pay again."},
	budget.Failed:    {api.NewMandate, "The charge failed and no money moved. You may present a new closed mandate, perhaps with another instrument."},
}

func counselFor(reason mandate.Reason) counsel {
	if c, ok := counselByReason[reason]; ok {
		return c
	}
	return fixTheChain
}

// challenge matches the ways in which rails say that the cardholder must authenticate. 1A is Visa's code.
var challenge = regexp.MustCompile(`(?i)authentication.?(required|needed)|requires.?(action|authentication)|challenge|3.?d.?s|three.?d.?s|step.?up|(^|_)sca($|_)|^1A$`)

func counselOn(a *budget.Attempt) counsel {
	if a.Overtaken && a.State.Holds() {
		return counselFor(mandate.PurchasePaid)
	}
	if a.State == budget.Failed && (challenge.MatchString(a.Ending.DeclineCode) || challenge.MatchString(a.Ending.Error)) {
		return counsel{api.AskUser, "No money moved: the bank wants the user to confirm this payment. Ask the user, and do not retry without them."}
	}
	if c, ok := counselByState[a.State]; ok {
		return c
	}
	return counselFor(a.Ending.Reason)
}

// An advisedError is the problem that an agent gets, with the cause that the log gets.
type advisedError struct {
	*api.Problem
	cause error
}

func (e advisedError) Error() string   { return e.cause.Error() }
func (e advisedError) Unwrap() []error { return []error{e.Problem, e.cause} }

// advised tells an agent what to do about a presentation that was not accepted.
func advised(err error) error {
	problem, c := ProblemOf(err), resendLater
	switch problem.Status {
	case http.StatusUnprocessableEntity:
		c = counselFor(mandate.Reason(problem.Reason))
	case http.StatusConflict:
		c = doNotRepay
	}
	problem.NextAction, problem.Advice = c.next, c.advice
	return advisedError{problem, err}
}
