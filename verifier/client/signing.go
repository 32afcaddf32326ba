package client

import (
	"context"
	"net/http"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// ListSigningKeys lists every key that a replica of the service has had, oldest first.
func (c *Client) ListSigningKeys(ctx context.Context, page api.Page) (api.SigningKeys, error) {
	return list[api.SigningKeys](ctx, c, "/v1/signing-keys", page)
}

// RotateSigningKey has a replica replace a key. What the key signed still verifies.
func (c *Client) RotateSigningKey(ctx context.Context, id string, note api.Note) (api.SigningKey, error) {
	return write[api.SigningKey](ctx, c, http.MethodPost, route("/v1/signing-keys/%s/rotate", id), note)
}

// WithdrawSigningKey takes a key out of the published set for good.
func (c *Client) WithdrawSigningKey(ctx context.Context, id string, withdrawal api.Withdrawal) (api.SigningKey, error) {
	return write[api.SigningKey](ctx, c, http.MethodPost, route("/v1/signing-keys/%s/withdraw", id), withdrawal)
}
