package stripe

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/mandated-ap2/mandated/internal/outbound"
)

const maxReplyBytes = 8 << 20

// newClient never retries by itself, since each send must be on record, and never logs.
func newClient(c Config) *sdk.Client {
	return sdk.NewClient(c.APIKey, sdk.WithBackends(sdk.NewBackendsWithConfig(&sdk.BackendConfig{
		URL: &c.URL, HTTPClient: &http.Client{Transport: transport{c.Timeout}},
		MaxNetworkRetries: new(int64(0)), EnableTelemetry: new(false), LeveledLogger: &sdk.LeveledLogger{Level: sdk.LevelNull},
	})))
}

// A transport gives the library's calls the bounds of package outbound.
type transport struct{ timeout time.Duration }

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	call := outbound.Request{Method: r.Method, URL: r.URL.String(), Header: r.Header.Clone(), Timeout: t.timeout, MaxBytes: maxReplyBytes}
	// When a kept connection breaks, net/http silently repeats a POST that has this header in its canonical spelling.
	if key, ok := call.Header["Idempotency-Key"]; ok {
		delete(call.Header, "Idempotency-Key")
		map[string][]string(call.Header)["idempotency-key"] = key
	}
	if r.Body != nil {
		defer func() { _ = r.Body.Close() }()
		var err error
		if call.Body, err = io.ReadAll(r.Body); err != nil {
			return nil, err
		}
	}
	reply, err := outbound.Do(r.Context(), call)
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: reply.Status, Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(reply.Body)), Request: r}, nil
}

// redact makes the library's error fit for a log: its own text quotes replies and URLs, which hold credentials.
func redact(err error) error {
	if err == nil {
		return nil
	}
	if answer, ok := errors.AsType[*sdk.Error](err); ok {
		return fmt.Errorf("the answer from Stripe was %d %s", answer.HTTPStatusCode, failureOf(answer).Code)
	}
	if unanswered, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("no answer from Stripe: %w", unanswered.Err)
	}
	return errors.New("no readable answer from Stripe")
}
