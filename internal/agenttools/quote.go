package agenttools

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// QuoteArguments are those of quote_payment.
type QuoteArguments struct {
	MerchantID string `json:"merchant_id" jsonschema:"the id under which the merchant is enrolled"`
	CartID     string `json:"cart_id" jsonschema:"the merchant's id of the cart"`
}

func (t *tools) quotePayment(ctx context.Context, _ *mcp.CallToolRequest, in QuoteArguments) Result {
	q, err := t.createQuote(ctx, in)
	if err != nil {
		return t.obstacle(QuotePayment, Result{}, err)
	}
	r := describe(q)
	if err := t.rehearse(ctx, q); err != nil {
		return t.obstacle(QuotePayment, r, err) // with no id, so the user is not asked in vain
	}
	r.Status, r.QuoteID, r.ExpiresAt = Quoted, q.ID, q.ExpiresAt.Format(time.RFC3339)
	r.Advice = "Nothing is paid yet. Tell the user the total, and call pay_quote to pay it."
	return r
}

func (t *tools) createQuote(ctx context.Context, in QuoteArguments) (api.Quote, error) {
	instrument, err := t.chooseInstrument(ctx)
	if err != nil {
		return api.Quote{}, err
	}
	return t.Service.CreateQuote(ctx, api.QuoteRequest{Account: t.Account, MerchantID: in.MerchantID, CartID: in.CartID, Instrument: instrument})
}

const (
	askOperator = "This call paid nothing. The payment tools are not set up for this, and only their operator can change that: tell the user."
	tryLater    = "This call paid nothing. Make the same call again later."
)

var adviceByReason = map[string]string{
	"bad_request":           "This call paid nothing. An id is empty, too long or not plain text: correct it.",
	api.NotQuotable:         "This call paid nothing. No merchant with this merchant_id can be paid here: check the id.",
	api.CartUnknown:         "This call paid nothing. The merchant has no cart with this cart_id: check the id.",
	api.CheckoutInvalid:     "This call paid nothing. The merchant's checkout is not valid: tell the user.",
	api.MerchantUnavailable: tryLater,
	api.QuoteExpired:        quoteExpired.Advice,
	"paused":                "This call paid nothing. Payments are paused: tell the user.",
	string(mandate.TooSoon): "This call paid nothing. The mandate's next use is not due yet: tell the user.",
	string(mandate.Expired): "This call paid nothing. The mandate has expired: ask the user for a new one.",
}

// obstacle reports why a call paid nothing. The detail goes only to the log: it may quote the mandate or the merchant.
func (t *tools) obstacle(tool string, r Result, cause error) Result {
	t.Log.Warn("a call paid nothing", "tool", tool, "error", cause)
	r.Status, r.Reason, r.Advice = Error, unavailable, tryLater
	if refusal, ok := errors.AsType[*mandate.Refusal](cause); ok {
		r.Reason, r.Advice = string(refusal.Reason), askOperator
	}
	if problem, ok := errors.AsType[*api.Problem](cause); ok {
		r.Reason, r.Advice = problem.Reason, adviceOn(problem)
		if isDecision(problem) {
			r.Status = Refused
		}
	}
	return r
}

// isDecision tells the ledger's no from a call that went wrong.
func isDecision(p *api.Problem) bool {
	return p.NextAction != "" && (p.Status == http.StatusUnprocessableEntity || p.Status == http.StatusConflict)
}

// adviceOn keeps the service's advice, except where that is about signing mandates, which a model does not do.
func adviceOn(p *api.Problem) string {
	switch advice, ours := adviceByReason[p.Reason]; {
	case ours:
		return advice
	case p.Temporary() || p.Status >= http.StatusInternalServerError:
		return tryLater
	case isDecision(p) && p.NextAction != api.NewMandate && p.Reason != string(mandate.NotYetValid):
		return p.Advice
	}
	return askOperator
}
