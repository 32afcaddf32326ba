package client

import (
	"context"
	"net/http"

	"github.com/mandated-ap2/mandated/sdjwt"
)

// Healthy waits until the service and its database answer, or time runs out.
func (c *Client) Healthy(ctx context.Context) error {
	_, err := get[struct{}](ctx, c, "/healthz")
	return err
}

// Alive waits until the service answers, with or without its database, or time runs out.
func (c *Client) Alive(ctx context.Context) error {
	_, err := get[struct{}](ctx, c, "/livez")
	return err
}

// OpenAPI returns the service's OpenAPI file, as YAML.
func (c *Client) OpenAPI(ctx context.Context) (file []byte, err error) {
	_, err = c.do(ctx, request{method: http.MethodGet, path: "/openapi.yaml"}, func(body []byte) error { file = body; return nil })
	return file, err
}

// SigningKeys returns the keys that verify the service's receipts and its audit log's checkpoints.
func (c *Client) SigningKeys(ctx context.Context) (sdjwt.KeySet, error) {
	return get[sdjwt.KeySet](ctx, c, "/.well-known/jwks.json")
}
