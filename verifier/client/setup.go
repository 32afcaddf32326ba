package client

import (
	"context"
	"net/http"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// CreateKey makes an API key. A second send would make a second key, so it resends only while
// no send can have taken effect. After an [*UnknownOutcomeError], look in [Client.Keys] for a key to delete.
func (c *Client) CreateKey(ctx context.Context, settings api.KeySettings) (api.Key, error) {
	key, _, err := call[api.Key](ctx, c, request{method: http.MethodPost, path: "/v1/keys", effect: creates}, settings)
	return key, err
}

// Key returns an API key's settings, without its secret.
func (c *Client) Key(ctx context.Context, id string) (api.Key, error) {
	return get[api.Key](ctx, c, route("/v1/keys/%s", id))
}

// Keys lists API keys, without their secrets.
func (c *Client) Keys(ctx context.Context, page api.Page) (api.Keys, error) {
	return list[api.Keys](ctx, c, "/v1/keys", page)
}

// DeleteKey withdraws an API key.
func (c *Client) DeleteKey(ctx context.Context, id string) error {
	return c.remove(ctx, route("/v1/keys/%s", id))
}

// PutParty enrols or replaces an issuer, processor or merchant.
func (c *Client) PutParty(ctx context.Context, id string, party api.Party) (api.Party, error) {
	return write[api.Party](ctx, c, http.MethodPut, route("/v1/parties/%s", id), party)
}

// Party returns a party.
func (c *Client) Party(ctx context.Context, id string) (api.Party, error) {
	return get[api.Party](ctx, c, route("/v1/parties/%s", id))
}

// Parties lists parties.
func (c *Client) Parties(ctx context.Context, page api.Page) (api.Parties, error) {
	return list[api.Parties](ctx, c, "/v1/parties", page)
}

// DeleteParty ends the trust in a party.
func (c *Client) DeleteParty(ctx context.Context, id string) error {
	return c.remove(ctx, route("/v1/parties/%s", id))
}

// PutAccount enrols or replaces an account.
func (c *Client) PutAccount(ctx context.Context, id string, account api.Account) (api.Account, error) {
	return write[api.Account](ctx, c, http.MethodPut, route("/v1/accounts/%s", id), account)
}

// Account returns an account, without its credentials.
func (c *Client) Account(ctx context.Context, id string) (api.Account, error) {
	return get[api.Account](ctx, c, route("/v1/accounts/%s", id))
}

// Accounts lists accounts.
func (c *Client) Accounts(ctx context.Context, page api.Page) (api.Accounts, error) {
	return list[api.Accounts](ctx, c, "/v1/accounts", page)
}

// DeleteAccount removes an account. Its history stays.
func (c *Client) DeleteAccount(ctx context.Context, id string) error {
	return c.remove(ctx, route("/v1/accounts/%s", id))
}

// SetPause stops or resumes new presentations and first redemptions.
func (c *Client) SetPause(ctx context.Context, paused bool) (api.Pause, error) {
	return write[api.Pause](ctx, c, http.MethodPut, "/v1/pause", api.Pause{Paused: &paused})
}

// Pause says whether payments are paused.
func (c *Client) Pause(ctx context.Context) (api.Pause, error) {
	return get[api.Pause](ctx, c, "/v1/pause")
}
