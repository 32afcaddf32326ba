package client

import (
	"context"
	"net/http"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// Present asks whether a payment may go ahead. A refusal is an [*api.Problem] with status 422.
// The decision's Resent is also true when it answers one of this call's own resends.
// A dry run does not wait out a pause, which is its answer.
func (c *Client) Present(ctx context.Context, presentation api.Presentation) (api.Decision, error) {
	r := request{method: http.MethodPost, path: "/v1/presentations", effect: writes}
	if presentation.DryRun {
		r.effect, r.pauseAnswers = reads, true
	}
	decision, status, err := call[api.Decision](ctx, c, r, presentation)
	decision.Resent = status == http.StatusOK && !decision.DryRun
	return decision, err
}

// Redeem trades a token for the credential, as a processor.
func (c *Client) Redeem(ctx context.Context, redemption api.Redemption) (api.Grant, error) {
	return write[api.Grant](ctx, c, http.MethodPost, "/v1/redemptions", redemption)
}

// ApplyReceipt delivers a signed receipt. If a reply was lost, the outcome may be duplicate in place of applied.
func (c *Client) ApplyReceipt(ctx context.Context, receipt api.Receipt) (api.ReceiptResult, error) {
	return write[api.ReceiptResult](ctx, c, http.MethodPost, "/v1/receipts", receipt)
}

// Cancel releases an attempt that nobody can have charged.
func (c *Client) Cancel(ctx context.Context, id string, note api.Note) (api.Attempt, error) {
	return write[api.Attempt](ctx, c, http.MethodPost, route("/v1/attempts/%s/cancel", id), note)
}

// Resolve ends a submitted or unknown attempt that no receipt has ended.
func (c *Client) Resolve(ctx context.Context, id string, resolution api.Resolution) (api.Attempt, error) {
	return write[api.Attempt](ctx, c, http.MethodPost, route("/v1/attempts/%s/resolve", id), resolution)
}

// Revoke refuses all new use of an open mandate, and of what was delegated from it.
func (c *Client) Revoke(ctx context.Context, id string, note api.Note) (api.Mandate, error) {
	return write[api.Mandate](ctx, c, http.MethodPost, route("/v1/mandates/%s/revoke", id), note)
}

// CloseException records how an exception was dealt with.
func (c *Client) CloseException(ctx context.Context, id string, closing api.Closing) (api.Exception, error) {
	return write[api.Exception](ctx, c, http.MethodPost, route("/v1/exceptions/%s/close", id), closing)
}

// RecordRefund notes that money went back for a payment.
func (c *Client) RecordRefund(ctx context.Context, refund api.RefundReport) (api.Attempt, error) {
	return write[api.Attempt](ctx, c, http.MethodPost, "/v1/refunds", refund)
}
