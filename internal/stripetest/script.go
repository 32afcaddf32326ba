package stripetest

import "net/http"

// A Call is a kind of request.
type Call string

// The calls that the stand-in answers.
const (
	Create   Call = "POST /v1/payment_intents"
	Cancel   Call = "POST /v1/payment_intents/{id}/cancel"
	Retrieve Call = "GET /v1/payment_intents/{id}"
	List     Call = "GET /v1/payment_intents"
	Search   Call = "GET /v1/payment_intents/search"
)

// An Act is how the stand-in treats one request. The zero Act does what was asked.
type Act struct {
	early   *reply // given before the idempotency key is looked at, with nothing done
	late    *reply // given, and replayed, in place of the reply to what was done
	status  string // that the intent gets
	decline string
	hangs   bool // until the caller gives up
	drops   bool // the connection
}

var serverError = new(refuse(http.StatusInternalServerError, Error{Type: "api_error"}))

// Acts for any call.
var (
	RateLimit = early(http.StatusTooManyRequests, invalidRequest, "rate_limit")
	// LockTimeout is the 429 that does not come from the rate limiter.
	LockTimeout = early(http.StatusTooManyRequests, invalidRequest, "lock_timeout")
	// BadGateway is a proxy's page, and no JSON.
	BadGateway = Act{early: &reply{http.StatusBadGateway, []byte("<h1>Bad gateway</h1>")}}
	// Drop does nothing and breaks the connection.
	Drop = Act{early: serverError, drops: true}
	// Fail answers 500 and does nothing.
	Fail = Act{early: serverError}
	// Unauthorized answers as if the API key had been revoked.
	Unauthorized = early(http.StatusUnauthorized, invalidRequest, "")
)

// Acts for [Create].
var (
	ChargeThenHang = Act{hangs: true}
	ChargeThenDrop = Act{drops: true}
	ChargeThenFail = Act{late: serverError}
	NeedAction     = Act{status: "requires_action"}
	// Process leaves the intent processing, until [Server.Finish].
	Process    = Act{status: "processing"}
	KeyInUse   = early(http.StatusConflict, invalidRequest, "idempotency_key_in_use")
	KeyMisused = early(http.StatusBadRequest, "idempotency_error", "")
)

// Lag is a [List] that shows no intent yet.
var Lag = Act{early: &reply{http.StatusOK, []byte(`{"object":"list","data":[],"has_more":false}`)}}

// LoseToSuccess is a [Cancel] that comes just after the user has paid.
var LoseToSuccess = Act{status: succeeded}

// Decline is a [Create] that the bank refuses, with a code such as insufficient_funds or authentication_required.
func Decline(code string) Act { return Act{status: needsMethod, decline: code} }

func early(status int, kind, code string) Act {
	return Act{early: new(refuse(status, Error{Type: kind, Code: code}))}
}

// Next queues acts for the next charges, one each.
func (s *Server) Next(acts ...Act) { s.On(Create, acts...) }

// On queues acts for the next calls of one kind, one each.
func (s *Server) On(call Call, acts ...Act) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script[call] = append(s.script[call], acts...)
}

func (s *Server) nextAct(call Call) (act Act) {
	if queue := s.script[call]; len(queue) > 0 {
		act, s.script[call] = queue[0], queue[1:]
	}
	return act
}
