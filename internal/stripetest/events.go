package stripetest

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"time"

	"github.com/mandated-ap2/mandated/internal/outbound"
)

// An Event is a signed webhook call.
type Event struct {
	Body      []byte
	Signature string
}

// Event makes a new event about an intent, of a kind such as payment_intent.succeeded.
func (s *Server) Event(kind string, intent Intent) Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.events++
	body := fmt.Appendf(nil, `{"id":"evt_%06d","object":"event","type":%s,"data":{"object":%s}}`, s.events, encode(kind), encode(intent))
	return Sign(body, WebhookSecret, time.Now())
}

// Sign signs any body as Stripe would have at that time.
func Sign(body []byte, secret string, at time.Time) Event {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(fmt.Appendf(nil, "%d.%s", at.Unix(), body))
	return Event{Body: bytes.Clone(body), Signature: fmt.Sprintf("t=%d,v1=%x", at.Unix(), mac.Sum(nil))}
}

// Deliver posts the event to the mandated at this URL, and returns the status of its reply.
func (e Event) Deliver(ctx context.Context, serviceURL string) (status int, err error) {
	reply, err := outbound.Do(ctx, outbound.Request{
		Method: http.MethodPost, URL: serviceURL + "/v1/stripe/events", Body: e.Body, Timeout: time.Minute, MaxBytes: 1 << 20,
		Header: http.Header{"Content-Type": {"application/json"}, "Stripe-Signature": {e.Signature}},
	})
	return reply.Status, err
}
