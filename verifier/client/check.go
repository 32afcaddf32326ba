package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// Check has the service recompute its ledger, and hands report each update. It returns nil
// only after one that is Done. It is sent once, and takes as long as it needs:
// Config.SendTimeout limits only the wait for each update.
func (c *Client) Check(ctx context.Context, report func(api.CheckUpdate) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	patience := c.http.Timeout
	silence := time.AfterFunc(patience, func() { stop(fmt.Errorf("the service said nothing for %s", patience)) })
	defer silence.Stop()

	patient := *c
	patient.http = new(*c.http)
	patient.http.Timeout = 0
	response, err := patient.roundTrip(ctx, request{method: http.MethodGet, path: "/v1/check"})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
		return cmp.Or(err, interpret(response.StatusCode, body, func([]byte) error { return errors.New("it is not a check") }))
	}
	return readUpdates(response.Body, func(update api.CheckUpdate) error {
		silence.Stop()
		defer silence.Reset(patience)
		return report(update)
	})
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
