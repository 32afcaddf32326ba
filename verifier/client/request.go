package client

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-playground/form/v4"
)

// An effect is what a request may do to the service, which decides how a lost reply is handled.
type effect int

const (
	reads   effect = iota
	writes         // a resend changes nothing more
	creates        // a resend would make another
)

type request struct {
	method, path string
	effect       effect
	body         []byte
	pauseAnswers bool // a pause is the answer, and not to be waited out
}

func (r request) String() string { return r.method + " " + r.path }

// route fills each %s of a path with an escaped id.
func route(pattern string, ids ...string) string {
	escaped := make([]any, len(ids))
	for i, id := range ids {
		escaped[i] = url.PathEscape(id)
	}
	return fmt.Sprintf(pattern, escaped...)
}

func get[Out any](ctx context.Context, c *Client, path string) (Out, error) {
	out, _, err := call[Out](ctx, c, request{method: http.MethodGet, path: path}, nil)
	return out, err
}

func list[Out any](ctx context.Context, c *Client, path string, query any) (out Out, err error) {
	if path, err = withQuery(path, query); err != nil {
		return out, err
	}
	return get[Out](ctx, c, path)
}

func withQuery(path string, query any) (string, error) {
	values, err := queryEncoder.Encode(query)
	if err != nil {
		return "", fmt.Errorf("GET %s: %w", path, err)
	}
	maps.DeleteFunc(values, func(_ string, value []string) bool { return value[0] == "" })
	if len(values) > 0 {
		path += "?" + values.Encode()
	}
	return path, nil
}

var queryEncoder = func() *form.Encoder {
	encoder := form.NewEncoder()
	encoder.SetTagName("query")
	encoder.RegisterCustomTypeFunc(func(value any) ([]string, error) {
		if t, _ := value.(time.Time); !t.IsZero() {
			return []string{t.UTC().Format(time.RFC3339Nano)}, nil
		}
		return []string{""}, nil
	}, time.Time{})
	return encoder
}()

func write[Out any](ctx context.Context, c *Client, method, path string, in any) (Out, error) {
	out, _, err := call[Out](ctx, c, request{method: method, path: path, effect: writes}, in)
	return out, err
}

func (c *Client) remove(ctx context.Context, path string) error {
	_, err := c.do(ctx, request{method: http.MethodDelete, path: path, effect: writes}, func([]byte) error { return nil })
	return err
}

// call encodes in once, so that each send has the same bytes.
func call[Out any](ctx context.Context, c *Client, r request, in any) (out Out, status int, err error) {
	if in != nil {
		if r.body, err = json.Marshal(in); err != nil {
			return out, 0, fmt.Errorf("%v: %w", r, err)
		}
	}
	var decoded Out
	if status, err = c.do(ctx, r, func(body []byte) error { return json.Unmarshal(body, &decoded) }); err != nil {
		return out, 0, err
	}
	return decoded, status, nil
}
