package client

import (
	"context"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// Check has the service recompute its ledger, and hands report each update. It returns nil
// only after one that is Done. It is sent once, and takes as long as it needs:
// Config.SendTimeout limits only the wait for each update.
func (c *Client) Check(ctx context.Context, report func(api.CheckUpdate) error) error {
	return c.stream(ctx, "/v1/check", func(body io.Reader) error { return readUpdates(body, report) })
}

func readUpdates(body io.Reader, report func(api.CheckUpdate) error) error {
	for lines := jsontext.NewDecoder(body); ; {
		var update api.CheckUpdate
		if err := json.UnmarshalDecode(lines, &update); err != nil {
			return fmt.Errorf("the check did not finish: %w", err)
		}
		if update.Problem != nil {
			return update.Problem
		}
		if err := report(update); err != nil || update.Done {
			return err
		}
	}
}
