// Package jwks keeps copies of the key sets that parties publish at a URL.
package jwks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"github.com/mandated-ap2/mandated/internal/outbound"
	"github.com/mandated-ap2/mandated/sdjwt"
)

const (
	maxBytes     = 256 << 10
	maxKeys      = 100
	fetchTimeout = 3 * time.Second

	refreshAfter = 5 * time.Minute
	retryAfter   = 2 * time.Second
	// Tokens with unknown keys cause at most demandBurst fetches at once, and then one in demandInterval.
	demandBurst    = 3
	demandInterval = 10 * time.Second
)

// ErrThrottled says that the last fetch worked, and that it is too soon for another.
var ErrThrottled = errors.New("too many tokens with unknown keys have come")

var errNotFetched = errors.New("they have not been fetched yet")

// A Source is the keys at one URL. An outage leaves it the last that it fetched.
type Source struct {
	url     string
	changed func()
	demand  *rate.Limiter
	flight  singleflight.Group

	mu       sync.Mutex
	keys     []*sdjwt.PublicKey
	document string
	err      error // of the last fetch
	failures int
	due      time.Time
}

// NewSource fetches nothing yet. It calls changed after each fetch that finds other keys.
func NewSource(url string, changed func()) *Source {
	return &Source{url: url, changed: changed, demand: rate.NewLimiter(rate.Every(demandInterval), demandBurst), err: errNotFetched}
}

// Keys returns the last keys that were fetched.
func (s *Source) Keys() []*sdjwt.PublicKey {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.keys
}

// Has reports whether the last keys have one with this kid.
func (s *Source) Has(kid string) bool {
	return kid != "" && slices.ContainsFunc(s.Keys(), func(key *sdjwt.PublicKey) bool { return key.ID() == kid })
}

// Due reports whether the keys are old, or a failed fetch should be tried again.
func (s *Source) Due(now time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !now.Before(s.due)
}

// Refresh fetches the keys, or joins the fetch that is under way.
func (s *Source) Refresh(ctx context.Context) error { return s.join(ctx, func() bool { return true }) }

// Demand is Refresh for a token that no key fits. Anyone can send such a token, so past
// a rate it only returns the error of the last fetch, or [ErrThrottled].
func (s *Source) Demand(ctx context.Context) error { return s.join(ctx, s.demand.Allow) }

func (s *Source) join(ctx context.Context, allowed func() bool) error {
	done := s.flight.DoChan("", func() (any, error) {
		throttled := ErrThrottled
		if allowed() {
			throttled = nil
			if s.store(s.fetch(context.WithoutCancel(ctx))) {
				s.changed()
			}
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		return nil, cmp.Or(s.err, throttled)
	})
	select {
	case result := <-done:
		return result.Err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Source) fetch(ctx context.Context) ([]byte, error) {
	reply, err := outbound.Do(ctx, outbound.Request{Method: http.MethodGet, URL: s.url, Timeout: fetchTimeout, MaxBytes: maxBytes})
	if err == nil && reply.Status != http.StatusOK {
		err = fmt.Errorf("the reply has the status %d", reply.Status)
	}
	return reply.Body, err
}

func (s *Source) store(document []byte, err error) (changed bool) {
	var keys []*sdjwt.PublicKey
	if err == nil {
		keys, err = parse(document)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err = err; err != nil {
		s.due = time.Now().Add(min(retryAfter<<min(s.failures, 10), refreshAfter))
		s.failures++
		return false
	}
	changed = s.document != string(document)
	s.keys, s.document, s.failures, s.due = keys, string(document), 0, time.Now().Add(refreshAfter)
	return changed
}

// parse passes over keys that we cannot use, as RFC 7517 §5 asks.
func parse(document []byte) ([]*sdjwt.PublicKey, error) {
	var set struct {
		Keys []jsontext.Value `json:"keys"`
	}
	if json.Unmarshal(document, &set) != nil || set.Keys == nil {
		return nil, errors.New("the reply is not a JWK Set")
	}
	if len(set.Keys) > maxKeys {
		return nil, fmt.Errorf("the set has %d keys, and at most %d are taken", len(set.Keys), maxKeys)
	}
	var keys []*sdjwt.PublicKey
	for _, text := range set.Keys {
		var key *sdjwt.PublicKey
		if json.Unmarshal(text, &key) == nil && key != nil {
			keys = append(keys, key)
		}
	}
	return keys, nil
}
