package client

import (
	"context"
	"net/http"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// PutWebhook adds an endpoint or replaces its settings. If the reply that made
// the endpoint was lost, this one has no secret: call again with RotateSecret.
func (c *Client) PutWebhook(ctx context.Context, id string, settings api.WebhookSettings) (api.Webhook, error) {
	return write[api.Webhook](ctx, c, http.MethodPut, route("/v1/webhooks/%s", id), settings)
}

// Webhook returns an endpoint, without its secret.
func (c *Client) Webhook(ctx context.Context, id string) (api.Webhook, error) {
	return get[api.Webhook](ctx, c, route("/v1/webhooks/%s", id))
}

// Webhooks lists endpoints, without their secrets.
func (c *Client) Webhooks(ctx context.Context, page api.Page) (api.Webhooks, error) {
	return list[api.Webhooks](ctx, c, "/v1/webhooks", page)
}

// DeleteWebhook removes an endpoint, and drops what it has not accepted.
func (c *Client) DeleteWebhook(ctx context.Context, id string) error {
	return c.remove(ctx, route("/v1/webhooks/%s", id))
}

// WebhookFailures lists the messages that an endpoint has not accepted.
func (c *Client) WebhookFailures(ctx context.Context, id string, query api.WebhookFailureQuery) (api.WebhookFailures, error) {
	return list[api.WebhookFailures](ctx, c, route("/v1/webhooks/%s/failures", id), query)
}

// RetryWebhook has one or all of an endpoint's failures sent again.
func (c *Client) RetryWebhook(ctx context.Context, id string, retry api.WebhookRetry) (api.WebhookRetried, error) {
	return write[api.WebhookRetried](ctx, c, http.MethodPost, route("/v1/webhooks/%s/retry", id), retry)
}
