package client

import (
	"context"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// Overview says how the service stands or, for a confined key, its account.
func (c *Client) Overview(ctx context.Context) (api.Overview, error) {
	return get[api.Overview](ctx, c, "/v1/overview")
}
