// Package stripetest is a stateful stand-in for the PaymentIntents of Stripe's API, on loopback.
// It does not import package testing, so a demo can use it. Package connected starts a test service with it.
package stripetest

import (
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/internal/stripe"
)

// What the stand-in accepts.
const (
	APIKey        = "sk_test_standin"
	WebhookSecret = "whsec_standin"
	Customer      = "cus_alice"
	PaymentMethod = "pm_visa4242"
	// Credential is what an instrument needs to be charged here.
	Credential = Customer + "/" + PaymentMethod
)

// A Server is one Stripe account. It is safe for concurrent use.
type Server struct {
	URL string

	http *http.Server
	now  func() time.Time

	mu      sync.Mutex
	intents []*Intent // oldest first
	keys    map[string]*keyUse
	script  map[Call][]Act
	calls   map[Call]int
	events  int
}

// New starts a stand-in on a free port. It dates intents by the given clock.
func New(now func() time.Time) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{URL: "http://" + listener.Addr().String(), now: now, keys: map[string]*keyUse{}, script: map[Call][]Act{}, calls: map[Call]int{}}
	mux := http.NewServeMux()
	for call, answer := range map[Call]handler{Create: s.create, Retrieve: s.retrieve, Cancel: s.cancel, List: s.list, Search: s.search} {
		mux.Handle(string(call), s.serve(call, answer))
	}
	s.http = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = s.http.Serve(listener) }() // it ends with Close
	return s, nil
}

// Close stops the stand-in, and breaks the calls that hang.
func (s *Server) Close() { _ = s.http.Close() }

// Config returns the settings of a processor that charges here, and waits a second for an answer.
func (s *Server) Config(payees ...string) stripe.Config {
	return stripe.Config{URL: s.URL, APIKey: APIKey, WebhookSecret: WebhookSecret, Payees: payees, Timeout: time.Second}
}

// A handler runs under the server's lock.
type handler func(r *http.Request, act Act) reply

type reply struct {
	status int
	body   []byte
}

func (s *Server) serve(call Call, answer handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.ParseForm() != nil {
			http.Error(w, "the form is not valid", http.StatusBadRequest)
			return
		}
		out, act := s.decide(call, r, answer)
		switch {
		case act.hangs:
			<-r.Context().Done()
		case act.drops:
			panic(http.ErrAbortHandler)
		default:
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(out.status)
			_, _ = w.Write(out.body) // the caller may have gone
		}
	}
}

func (s *Server) decide(call Call, r *http.Request, answer handler) (reply, Act) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls[call]++
	if r.Header.Get("Authorization") != "Bearer "+APIKey {
		return refuse(http.StatusUnauthorized, Error{Type: invalidRequest, Message: "Invalid API Key provided"}), Act{}
	}
	act := s.nextAct(call)
	if act.early != nil {
		return *act.early, act
	}
	return s.once(r, func() reply {
		out := answer(r, act)
		if act.late != nil {
			return *act.late
		}
		return out
	}), act
}

// A keyUse is the first request with an idempotency key, and its reply, even if that was an error.
type keyUse struct {
	request string
	reply   reply
}

func (s *Server) once(r *http.Request, run func() reply) reply {
	key, request := r.Header.Get("Idempotency-Key"), r.URL.Path+"?"+r.PostForm.Encode()
	if key == "" || r.Method != http.MethodPost {
		return run()
	}
	if s.keys[key] == nil {
		s.keys[key] = &keyUse{request, run()}
	}
	if s.keys[key].request != request {
		return *KeyMisused.early
	}
	return s.keys[key].reply
}

// ForgetKeys drops all idempotency keys, as Stripe may after 24 hours.
func (s *Server) ForgetKeys() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.keys)
}

// Calls counts the requests of one kind so far, whatever their answer.
func (s *Server) Calls(call Call) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[call]
}

const invalidRequest = "invalid_request_error"

// An Error is Stripe's error object.
type Error struct {
	Type        string  `json:"type"`
	Code        string  `json:"code,omitempty"`
	DeclineCode string  `json:"decline_code,omitempty"`
	Message     string  `json:"message,omitempty"`
	Intent      *Intent `json:"payment_intent,omitzero"`
}

func refuse(status int, e Error) reply { return reply{status, encode(map[string]Error{"error": e})} }

func encode(value any) []byte {
	body, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("stripetest: %v", err))
	}
	return body
}
