package stripetest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

const (
	succeeded   = "succeeded"
	canceled    = "canceled"
	needsMethod = "requires_payment_method"
)

// An Intent is a PaymentIntent.
type Intent struct {
	ID           string            `json:"id"`
	Object       string            `json:"object"`
	Amount       int64             `json:"amount"`
	Currency     string            `json:"currency"`
	Customer     string            `json:"customer"`
	Created      int64             `json:"created"`
	Status       string            `json:"status"`
	Metadata     map[string]string `json:"metadata"`
	LatestCharge string            `json:"latest_charge,omitempty"`
	LastError    *Error            `json:"last_payment_error,omitzero"`
}

// Intents returns every intent, oldest first.
func (s *Server) Intents() []Intent {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := make([]Intent, len(s.intents))
	for i, intent := range s.intents {
		all[i] = *intent
	}
	return all
}

// Charges returns the intents that took money, oldest first.
func (s *Server) Charges() []Intent {
	return slices.DeleteFunc(s.Intents(), func(i Intent) bool { return i.Status != succeeded })
}

// Add stores an intent that some other program made, and returns it with its id.
func (s *Server) Add(intent Intent) Intent {
	s.mu.Lock()
	defer s.mu.Unlock()
	return *s.add(intent)
}

// Finish ends an intent that is processing: with a success, or else with the decline code.
func (s *Server) Finish(id, decline string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if decline == "" {
		s.intent(id).become(succeeded, "")
	} else {
		s.intent(id).become(needsMethod, decline)
	}
}

func (s *Server) add(intent Intent) *Intent {
	intent.ID, intent.Object, intent.Created = fmt.Sprintf("pi_%06d", len(s.intents)+1), "payment_intent", s.now().Unix()
	s.intents = append(s.intents, &intent)
	return &intent
}

func (s *Server) intent(id string) *Intent {
	if i := slices.IndexFunc(s.intents, func(i *Intent) bool { return i.ID == id }); i >= 0 {
		return s.intents[i]
	}
	return nil
}

func (i *Intent) become(status, decline string) {
	i.Status, i.LastError = status, nil
	switch {
	case status == succeeded:
		i.LatestCharge = "ch_" + strings.TrimPrefix(i.ID, "pi_")
	case decline == "authentication_required":
		i.LastError = &Error{Type: "card_error", Code: decline, DeclineCode: decline}
	case decline != "":
		i.LastError = &Error{Type: "card_error", Code: "card_declined", DeclineCode: decline}
	}
}

func (s *Server) create(r *http.Request, act Act) reply {
	form := r.PostForm
	amount, err := strconv.ParseInt(form.Get("amount"), 10, 64)
	switch {
	case err != nil || amount < 1 || form.Get("confirm") != "true" || form.Get("off_session") != "true":
		return refuse(http.StatusBadRequest, Error{Type: invalidRequest, Code: "parameter_missing"})
	case form.Get("customer") != Customer || form.Get("payment_method") != PaymentMethod:
		return missing(http.StatusBadRequest, form.Get("payment_method"))
	}
	intent := s.add(Intent{Amount: amount, Currency: form.Get("currency"), Customer: Customer, Metadata: map[string]string{}})
	for name := range form {
		if key, ok := strings.CutPrefix(name, "metadata["); ok {
			intent.Metadata[strings.TrimSuffix(key, "]")] = form.Get(name)
		}
	}
	intent.become(cmp.Or(act.status, succeeded), act.decline)
	if intent.LastError != nil {
		declined := *intent.LastError
		declined.Intent = intent
		return refuse(http.StatusPaymentRequired, declined)
	}
	return reply{http.StatusOK, encode(intent)}
}

func (s *Server) retrieve(r *http.Request, _ Act) reply {
	if intent := s.intent(r.PathValue("id")); intent != nil {
		return reply{http.StatusOK, encode(intent)}
	}
	return missing(http.StatusNotFound, r.PathValue("id"))
}

func (s *Server) cancel(r *http.Request, act Act) reply {
	intent := s.intent(r.PathValue("id"))
	if intent == nil {
		return missing(http.StatusNotFound, r.PathValue("id"))
	}
	if act.status != "" {
		intent.become(act.status, act.decline)
	}
	if !strings.HasPrefix(intent.Status, "requires_") {
		return refuse(http.StatusBadRequest, Error{Type: invalidRequest, Code: "payment_intent_unexpected_state", Intent: intent})
	}
	intent.become(canceled, "")
	return reply{http.StatusOK, encode(intent)}
}

func missing(status int, id string) reply {
	return refuse(status, Error{Type: invalidRequest, Code: "resource_missing", Message: fmt.Sprintf("No such object: %q", id)})
}
