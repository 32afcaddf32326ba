// Package outbound makes the service's calls to URLs that an admin has set.
// A call follows no redirect, and is bounded in time and size.
package outbound

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

// A Request is one call. Timeout and MaxBytes, which bounds the reply's body, are required.
type Request struct {
	Method   string
	URL      string
	Header   http.Header
	Body     []byte
	Timeout  time.Duration
	MaxBytes int64
}

// A Reply is a whole response, of any status.
type Reply struct {
	Status int
	Body   []byte
}

var client = &http.Client{
	Transport:     transport(),
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func transport() http.RoundTripper {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.MaxIdleConnsPerHost, t.MaxResponseHeaderBytes = 64, 64<<10
	return t
}

// Do makes a call. Its error leaves out the URL, which may hold a secret. If only
// the body failed, the reply has its status all the same.
func Do(ctx context.Context, r Request) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	reply, err := do(ctx, r)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return reply, err
}

func do(ctx context.Context, r Request) (Reply, error) {
	request, err := http.NewRequestWithContext(ctx, r.Method, r.URL, bytes.NewReader(r.Body))
	if err != nil {
		return Reply{}, err
	}
	if r.Header != nil {
		request.Header = r.Header
	}
	response, err := client.Do(request)
	if err != nil {
		return Reply{}, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, r.MaxBytes+1))
	if int64(len(body)) > r.MaxBytes {
		err = fmt.Errorf("the reply is over %d bytes", r.MaxBytes)
	}
	return Reply{Status: response.StatusCode, Body: body}, err
}
