package client

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// The defaults of a [Config].
const (
	DefaultTimeout     = time.Minute
	DefaultSendTimeout = 15 * time.Second
)

// Config sets up a [Client]. Only URL is required.
type Config struct {
	// URL is where the service is, such as https://cp.example. It may have a path.
	URL string
	// Key is the API key. Receipts, health and the signing keys need none.
	Key string
	// Timeout limits a call with all its resends, and SendTimeout each send.
	Timeout, SendTimeout time.Duration
	// Transport replaces [http.DefaultTransport]. It should not resend requests itself.
	// To trust a private CA, give it a TLSClientConfig with RootCAs.
	Transport http.RoundTripper
}

// A Client calls one service with one key. It is safe for concurrent use.
type Client struct {
	url     string
	key     string
	timeout time.Duration
	http    *http.Client
}

// New returns a client. It makes no request.
func New(config Config) (*Client, error) {
	base, err := url.Parse(config.URL)
	if err != nil || base.Host == "" || base.User != nil || strings.ContainsAny(config.URL, "?#") || (base.Scheme != "http" && base.Scheme != "https") {
		// The URL is not quoted, since it might hold a password.
		return nil, errors.New("the service's URL must be like https://host[:port][/path], with no user, query or fragment")
	}
	if config.Timeout < 0 || config.SendTimeout < 0 {
		return nil, fmt.Errorf("a time-out cannot be negative: Timeout is %s and SendTimeout %s", config.Timeout, config.SendTimeout)
	}
	return &Client{
		url:     strings.TrimRight(base.String(), "/"),
		key:     strings.TrimSpace(config.Key),
		timeout: cmp.Or(config.Timeout, DefaultTimeout),
		http: &http.Client{
			Transport:     config.Transport,
			Timeout:       cmp.Or(config.SendTimeout, DefaultSendTimeout),
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// WithKey returns a client like c that sends another key.
func (c *Client) WithKey(key string) *Client {
	other := *c
	other.key = strings.TrimSpace(key)
	return &other
}
