package client

import (
	"context"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// Attempt returns an attempt, by its id or any form of its reference.
func (c *Client) Attempt(ctx context.Context, id string) (api.Attempt, error) {
	return get[api.Attempt](ctx, c, route("/v1/attempts/%s", id))
}

// Attempts lists attempts, newest first.
func (c *Client) Attempts(ctx context.Context, query api.AttemptQuery) (api.Attempts, error) {
	return list[api.Attempts](ctx, c, "/v1/attempts", query)
}

// Mandate returns an open mandate's counters.
func (c *Client) Mandate(ctx context.Context, id string) (api.Mandate, error) {
	return get[api.Mandate](ctx, c, route("/v1/mandates/%s", id))
}

// Mandates lists an account's open mandates.
func (c *Client) Mandates(ctx context.Context, query api.MandateQuery) (api.Mandates, error) {
	return list[api.Mandates](ctx, c, "/v1/mandates", query)
}

// Purchase returns a checkout's outcome and its attempts.
func (c *Client) Purchase(ctx context.Context, account, transactionID string) (api.Purchase, error) {
	return get[api.Purchase](ctx, c, route("/v1/accounts/%s/purchases/%s", account, transactionID))
}

// Instruments lists the means of payment of the account with that id.
func (c *Client) Instruments(ctx context.Context, id string) (api.Instruments, error) {
	return get[api.Instruments](ctx, c, route("/v1/accounts/%s/instruments", id))
}

// Exceptions lists what a person should look at, newest first.
func (c *Client) Exceptions(ctx context.Context, query api.ExceptionQuery) (api.Exceptions, error) {
	return list[api.Exceptions](ctx, c, "/v1/exceptions", query)
}

// AttemptHistory lists an attempt's events, oldest first.
func (c *Client) AttemptHistory(ctx context.Context, id string, page api.Page) (api.Events, error) {
	return list[api.Events](ctx, c, route("/v1/attempts/%s/history", id), page)
}

// MandateHistory lists an open mandate's events, oldest first.
func (c *Client) MandateHistory(ctx context.Context, id string, page api.Page) (api.Events, error) {
	return list[api.Events](ctx, c, route("/v1/mandates/%s/history", id), page)
}

// AccountHistory lists an account's events, oldest first.
func (c *Client) AccountHistory(ctx context.Context, id string, page api.Page) (api.Events, error) {
	return list[api.Events](ctx, c, route("/v1/accounts/%s/history", id), page)
}

// ServiceHistory lists the events that belong to no account, oldest first.
func (c *Client) ServiceHistory(ctx context.Context, page api.Page) (api.Events, error) {
	return list[api.Events](ctx, c, "/v1/history", page)
}
