package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// maxReplyBytes is far above the largest page of a list.
const maxReplyBytes = 256 << 20

// A result is what came of one send.
type result struct {
	status     int // 0 if no whole reply came
	retryAfter time.Duration
	err        error
}

func (c *Client) send(ctx context.Context, r request, decode func([]byte) error) result {
	response, err := c.roundTrip(ctx, r)
	if err != nil {
		return result{err: err}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReplyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return result{status: response.StatusCode, err: fmt.Errorf("the reply is over %d bytes", maxReplyBytes)}
	}
	if err != nil {
		return result{err: fmt.Errorf("read the reply: %w", err)}
	}
	return result{response.StatusCode, retryAfter(response.Header), interpret(response.StatusCode, body, decode)}
}

func (c *Client) roundTrip(ctx context.Context, r request) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, r.method, c.url+r.path, bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	if r.body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.key != "" {
		request.Header.Set("Authorization", "Bearer "+c.key)
	}
	return c.http.Do(request)
}

func interpret(status int, body []byte, decode func([]byte) error) error {
	if status/100 == 2 {
		if err := decode(body); err != nil {
			return fmt.Errorf("read the reply: %w", err)
		}
		return nil
	}
	var problem api.Problem
	if status < http.StatusBadRequest || json.Unmarshal(body, &problem) != nil || problem.Status != status || problem.Reason == "" {
		return fmt.Errorf("the reply, %d %s, is not one of mandated's: check the URL and any proxy", status, http.StatusText(status))
	}
	return &problem
}

func retryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if date, err := http.ParseTime(text); err == nil {
		return time.Until(date)
	}
	seconds, _ := strconv.ParseUint(text, 10, 32) // 0 if absent, and the largest if too large
	return time.Duration(seconds) * time.Second
}

func (r result) temporary() bool {
	return r.status == 0 && !r.distrusted() || r.status == http.StatusTooManyRequests || r.status >= http.StatusInternalServerError
}

// distrusted reports whether we refused the server, for its certificate or for having none, before we sent the request.
func (r result) distrusted() bool {
	_, ok := errors.AsType[*tls.CertificateVerificationError](r.err)
	return ok || errors.Is(r.err, http.ErrSchemeMismatch)
}

// leftNoTrace reports whether this failed send certainly did nothing, or says itself what it did.
func (r result) leftNoTrace() bool {
	if problem, ok := errors.AsType[*api.Problem](r.err); ok {
		// Any other 5xx, "unavailable" too, may follow a commit that the database did not confirm.
		return r.status < http.StatusInternalServerError || slices.Contains([]string{"paused", "overloaded", "keys_unavailable"}, problem.Reason)
	}
	network, ok := errors.AsType[*net.OpError](r.err)
	return r.status == http.StatusTooManyRequests || ok && network.Op == "dial" || r.distrusted()
}

// signedRefusal speaks for earlier sends too: the service signs none for an attempt that holds money.
func (r result) signedRefusal() bool {
	problem, ok := errors.AsType[*api.Problem](r.err)
	return ok && r.status == http.StatusUnprocessableEntity && problem.Receipt != ""
}

func (r result) hasReason(reason string) bool {
	problem, ok := errors.AsType[*api.Problem](r.err)
	return ok && problem.Reason == reason
}
