package client

import (
	"context"
	"fmt"
	"io"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// LogCheckpoint returns a signed checkpoint that covers every event so far.
func (c *Client) LogCheckpoint(ctx context.Context) (api.LogCheckpoint, error) {
	return get[api.LogCheckpoint](ctx, c, "/v1/log/checkpoint")
}

// LogInclusion returns the proof that an event is in the audit log.
func (c *Client) LogInclusion(ctx context.Context, query api.InclusionQuery) (api.Inclusion, error) {
	return list[api.Inclusion](ctx, c, "/v1/log/inclusion", query)
}

// LogConsistency returns the proof that one checkpoint extends another.
func (c *Client) LogConsistency(ctx context.Context, query api.ConsistencyQuery) (api.Consistency, error) {
	return list[api.Consistency](ctx, c, "/v1/log/consistency", query)
}

// ExportLog copies the audit log to w, and returns nil only if all of it came. It is sent
// once, and takes as long as it needs: Config.SendTimeout limits only the wait for each part.
func (c *Client) ExportLog(ctx context.Context, w io.Writer) error {
	return c.stream(ctx, "/v1/log/export", func(body io.Reader) error {
		if _, err := io.Copy(w, body); err != nil {
			return fmt.Errorf("the export is incomplete: %w", err)
		}
		return nil
	})
}
