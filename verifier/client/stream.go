package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// stream hands read the body of a GET that may take any time. It gives up only when the service falls silent.
func (c *Client) stream(ctx context.Context, path string, read func(body io.Reader) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	patience := c.http.Timeout
	silence := time.AfterFunc(patience, func() { stop(fmt.Errorf("the service said nothing for %s", patience)) })
	defer silence.Stop()

	patient := *c
	patient.http = new(*c.http)
	patient.http.Timeout = 0
	response, err := patient.roundTrip(ctx, request{method: http.MethodGet, path: path})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
		return cmp.Or(err, interpret(response.StatusCode, body, func([]byte) error { return errors.New("it is not a stream") }))
	}
	return read(watchedReader{response.Body, silence, patience})
}

// A watchedReader runs a timer only while it waits, so that a slow consumer is not taken for a silent service.
type watchedReader struct {
	body     io.Reader
	silence  *time.Timer
	patience time.Duration
}

func (w watchedReader) Read(p []byte) (int, error) {
	w.silence.Reset(w.patience)
	defer w.silence.Stop()
	return w.body.Read(p)
}
