package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	firstDelay   = 100 * time.Millisecond
	longestDelay = 5 * time.Second
)

// A delivery is all the sends of one call.
type delivery struct {
	*backoff.ExponentialBackOff
	request request
	last    result
	doubt   error // of the first send that may have taken effect unanswered
}

// NextBackOff waits at least as long as the last reply asked.
func (d *delivery) NextBackOff() time.Duration {
	if !d.last.temporary() || d.doubt != nil && d.request.effect == creates || d.request.pauseAnswers && d.last.hasReason("paused") {
		return backoff.Stop
	}
	return max(d.ExponentialBackOff.NextBackOff(), d.last.retryAfter)
}

// do sends a request until it is answered or time runs out, and returns the status of a success.
func (c *Client) do(ctx context.Context, r request, decode func([]byte) error) (int, error) {
	if err := ctx.Err(); err != nil {
		return 0, fmt.Errorf("%v: %w", r, err)
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	deadline, _ := ctx.Deadline()
	d := &delivery{ExponentialBackOff: backoff.NewExponentialBackOff(), request: r}
	d.InitialInterval, d.MaxInterval = firstDelay, longestDelay
	_, ended := backoff.Retry(ctx, func() (struct{}, error) {
		d.record(c.send(ctx, r, decode))
		return struct{}{}, d.last.err
	}, backoff.WithBackOff(d), backoff.WithMaxElapsedTime(time.Until(deadline)))
	return d.last.status, d.verdict(ended)
}

func (d *delivery) record(sent result) {
	d.last = sent
	if d.doubt == nil && sent.err != nil && d.request.effect != reads && !sent.leftNoTrace() {
		d.doubt = sent.err
	}
}

// verdict says what the caller may conclude, given the error that ended the resending.
func (d *delivery) verdict(ended error) error {
	err := d.last.err
	if err == nil || d.doubt != nil && d.request.method == http.MethodDelete && d.last.hasReason("not_found") {
		return nil // it is gone, whichever send removed it
	}
	if !errors.Is(err, ended) {
		err = fmt.Errorf("%w (gave up: %w)", err, ended)
	}
	if d.doubt != nil && !d.last.signedRefusal() {
		return &UnknownOutcomeError{Call: d.request.String(), Cause: d.doubt, Last: err}
	}
	return err
}
