package client

import (
	"context"
	"net/http"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// SetLimits replaces an account's limits. It never lifts a freeze.
func (c *Client) SetLimits(ctx context.Context, account string, limits api.Limits) (api.Account, error) {
	return write[api.Account](ctx, c, http.MethodPut, route("/v1/accounts/%s/limits", account), limits)
}

// Freeze stops or resumes one account's new presentations and first redemptions.
func (c *Client) Freeze(ctx context.Context, account string, frozen bool) (api.Account, error) {
	return write[api.Account](ctx, c, http.MethodPut, route("/v1/accounts/%s/freeze", account), api.Freeze{Frozen: &frozen})
}

// Review approves or denies a payment to a new payee.
func (c *Client) Review(ctx context.Context, id string, review api.Review) (api.Attempt, error) {
	return write[api.Attempt](ctx, c, http.MethodPost, route("/v1/attempts/%s/review", id), review)
}
