package client

import (
	"context"
	"net/http"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// CreateQuote has the service fetch and keep a merchant's price for a cart.
// It is resent freely: a spare quote holds no money, and expires.
func (c *Client) CreateQuote(ctx context.Context, quote api.QuoteRequest) (api.Quote, error) {
	created, _, err := call[api.Quote](ctx, c, request{method: http.MethodPost, path: "/v1/quotes", effect: reads}, quote)
	return created, err
}

// Quote returns a quote and how its payment stands. It never charges.
func (c *Client) Quote(ctx context.Context, id string) (api.Quote, error) {
	return get[api.Quote](ctx, c, route("/v1/quotes/%s", id))
}

// PayQuote claims a quote with a closed mandate and pays it. Once it is claimed, the mandate given here is ignored.
func (c *Client) PayQuote(ctx context.Context, id string, payment api.QuotePayment) (api.Quote, error) {
	return write[api.Quote](ctx, c, http.MethodPost, route("/v1/quotes/%s/pay", id), payment)
}
