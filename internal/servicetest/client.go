package servicetest

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// A Client calls one replica with one API key. It is safe for concurrent use.
type Client struct {
	Key     string
	KeyID   string // set by [Service.NewClient]
	service *Service
}

// WithKey returns a client that sends this key, or none if it is empty.
func (s *Service) WithKey(key string) *Client { return &Client{Key: key, service: s} }

// NewClient makes an API key, and returns a client that holds it.
func (s *Service) NewClient(settings api.KeySettings) *Client {
	s.t.Helper()
	key := Read[api.Key](s.Admin.Post("/v1/keys", settings).Is(http.StatusCreated))
	return &Client{Key: key.Secret, KeyID: key.ID, service: s}
}

// Path appends each segment to a path, escaped.
func Path(path string, segments ...string) string {
	for _, segment := range segments {
		path += "/" + url.PathEscape(segment)
	}
	return path
}

// Get is [Client.Do] for a GET.
func (c *Client) Get(path string) *Reply {
	c.service.t.Helper()
	return c.Do(http.MethodGet, path, nil)
}

// Post is [Client.Do] for a POST.
func (c *Client) Post(path string, body any) *Reply {
	c.service.t.Helper()
	return c.Do(http.MethodPost, path, body)
}

// Put is [Client.Do] for a PUT.
func (c *Client) Put(path string, body any) *Reply {
	c.service.t.Helper()
	return c.Do(http.MethodPut, path, body)
}

// Delete is [Client.Do] for a DELETE.
func (c *Client) Delete(path string) *Reply {
	c.service.t.Helper()
	return c.Do(http.MethodDelete, path, nil)
}

// Do makes a request. A body that is a string goes as it is, and any other but nil as JSON.
func (c *Client) Do(method, path string, body any) *Reply {
	s := c.service
	s.t.Helper()
	reply := &Reply{t: s.t, call: fmt.Sprintf("%s %.200s", method, path)}
	request, err := c.newRequest(method, path, body)
	if err == nil {
		err = c.exchange(request, reply)
	}
	if err == nil && s.contract != nil {
		err = s.contract.check(request, reply)
	}
	if err != nil {
		s.t.Errorf("%v: %.1000v", reply, err)
	}
	return reply
}

func (c *Client) newRequest(method, path string, body any) (*http.Request, error) {
	text, err := encode(body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequest(method, c.service.URL+path, bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	if len(text) > 0 {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.Key)
	}
	return request, nil
}

func encode(body any) ([]byte, error) {
	switch body := body.(type) {
	case nil:
		return nil, nil
	case string:
		return []byte(body), nil
	}
	return json.Marshal(body)
}

func (c *Client) exchange(request *http.Request, reply *Reply) error {
	response, err := c.service.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply.Status, reply.Header = response.StatusCode, response.Header
	reply.Body, err = io.ReadAll(response.Body)
	return err
}
