package client

import (
	"context"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// Evidence returns an attempt's evidence bundle, for `mandated evidence verify`.
func (c *Client) Evidence(ctx context.Context, id string) (jsontext.Value, error) {
	return get[jsontext.Value](ctx, c, route("/v1/attempts/%s/evidence", id))
}

// ExportAttempts copies an export to w, and returns nil only if all of it came. It is sent
// once, and takes as long as it needs: Config.SendTimeout limits only the wait for each part.
func (c *Client) ExportAttempts(ctx context.Context, query api.ExportQuery, w io.Writer) error {
	path, err := withQuery("/v1/attempts/export", query)
	if err != nil {
		return err
	}
	return c.stream(ctx, path, func(body io.Reader) error {
		if _, err := io.Copy(w, body); err != nil {
			_, _ = io.WriteString(w, api.ExportCutOff) // w may be what failed
			return fmt.Errorf("the export is incomplete: %w", err)
		}
		return nil
	})
}
