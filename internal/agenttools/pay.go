package agenttools

import (
	"context"
	"errors"
	"net/http"
	"regexp"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// PayArguments are those of pay_quote.
type PayArguments struct {
	QuoteID string `json:"quote_id" jsonschema:"the id that quote_payment returned"`
}

// StatusArguments are those of payment_status.
type StatusArguments struct {
	PaymentID string `json:"payment_id" jsonschema:"the id that pay_quote returned"`
}

func (t *tools) payQuote(ctx context.Context, call *mcp.CallToolRequest, in PayArguments) Result {
	q, final := t.payable(ctx, in.QuoteID)
	if final != nil {
		return *final
	}
	if !t.needsPrompt(q) {
		return t.pay(ctx, q)
	}
	if !canAsk(call) {
		return unconfirmed(q, cannotAsk)
	}
	if carriesPrompts(call) {
		return t.payOrPrompt(ctx, call, q)
	}
	said := t.ask(ctx, call.Session, q)
	// While the user thought, the quote may have expired, or another call paid it.
	if q, final = t.payable(ctx, in.QuoteID); final != nil {
		return *final
	}
	return t.payIf(ctx, said, q)
}

// payOrPrompt serves both calls of a round trip, so the quote is read again after the answer.
func (t *tools) payOrPrompt(ctx context.Context, call *mcp.CallToolRequest, q api.Quote) Result {
	said, answered := t.answerIn(call.Params, q)
	if !answered {
		return Result{prompt: t.promptFor(q)}
	}
	return t.payIf(ctx, said, q)
}

func (t *tools) payIf(ctx context.Context, said answer, q api.Quote) Result {
	if said != yes {
		return unconfirmed(q, said)
	}
	return t.pay(ctx, q)
}

// pay may sign a second mandate for a quote, after a crash or in a race. The service keeps and presents only the first.
func (t *tools) pay(ctx context.Context, q api.Quote) Result {
	claim, err := t.Signer.claim(q, t.Now())
	if err != nil {
		return t.obstacle(PayQuote, describe(q), err)
	}
	paid, err := t.Service.PayQuote(ctx, q.ID, claim)
	if problem, ok := errors.AsType[*api.Problem](err); ok && problem.Status < http.StatusInternalServerError {
		return t.obstacle(PayQuote, describe(q), err)
	}
	if err != nil || paid.Payment == nil {
		t.Log.Warn("the outcome of a payment is unknown", "quote", q.ID, "error", err)
		return unknownPayment(q.ID)
	}
	return paymentOf(paid)
}

func (t *tools) paymentStatus(ctx context.Context, _ *mcp.CallToolRequest, in StatusArguments) Result {
	q, final := t.unclaimed(ctx, in.PaymentID)
	if final != nil {
		return *final
	}
	r := describe(q)
	r.QuoteID, r.Status = q.ID, NotStarted
	r.Advice = "This quote has no payment yet. To pay it, call pay_quote with this same quote_id, and do not ask for a new quote."
	if t.hasExpired(q) {
		r.Status, r.Reason, r.Advice = Expired, quoteExpired.Reason, quoteExpired.Advice
	}
	return r
}

// payable returns a quote that may still be paid, or else the call's result.
func (t *tools) payable(ctx context.Context, id string) (api.Quote, *Result) {
	q, final := t.unclaimed(ctx, id)
	if final == nil && t.hasExpired(q) {
		return q, &quoteExpired
	}
	return q, final
}

func (t *tools) hasExpired(q api.Quote) bool { return !t.Now().Before(q.ExpiresAt) }

var quoteID = regexp.MustCompile(`^[\w-]{1,128}$`)

// unclaimed returns a quote that has no payment, or else the call's result.
// A quote that cannot be read may have been paid, so that is unknown and no error.
func (t *tools) unclaimed(ctx context.Context, id string) (api.Quote, *Result) {
	if !quoteID.MatchString(id) {
		return api.Quote{}, &unknownQuote
	}
	q, err := t.Service.Quote(ctx, id)
	switch {
	case isNotFound(err), err == nil && q.Account != t.Account: // a gateway's key reaches every account
		return q, &unknownQuote
	case err != nil:
		t.Log.Warn("cannot read a quote", "quote", id, "error", err)
		return q, new(unknownPayment(id))
	case q.Payment != nil:
		return q, new(paymentOf(q))
	}
	return q, nil
}

func isNotFound(err error) bool {
	problem, ok := errors.AsType[*api.Problem](err)
	return ok && problem.Reason == "not_found"
}
