package api

import (
	"fmt"
	"net/http"
	"time"
)

// A Problem is an error as RFC 9457 writes it.
type Problem struct {
	Status int    `json:"status"`
	Title  string `json:"title"`
	Detail string `json:"detail"`
	Reason string `json:"reason"`

	// A presentation that was not accepted has these too.
	AP2Error   string     `json:"error,omitempty"`
	NextAction NextAction `json:"next_action,omitempty"`
	Advice     string     `json:"advice,omitempty"`
	RetryAt    time.Time  `json:"retry_at,omitzero"`
	Receipt    string     `json:"receipt,omitempty"`
	Attempt    *Attempt   `json:"attempt,omitempty"`
}

// NewProblem makes a problem whose detail is formatted as by [fmt.Sprintf].
func NewProblem(status int, reason, format string, args ...any) *Problem {
	return &Problem{Status: status, Title: http.StatusText(status), Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

// BadRequest makes the problem of a request that is not well formed.
func BadRequest(format string, args ...any) *Problem {
	return NewProblem(http.StatusBadRequest, "bad_request", format, args...)
}

func (p *Problem) Error() string { return p.Reason + ": " + p.Detail }

// Temporary reports whether the same request should be sent again later.
func (p *Problem) Temporary() bool {
	return p.Status == http.StatusTooManyRequests || p.Status == http.StatusServiceUnavailable
}

// NextAction is what an agent should do next.
type NextAction string

// The next actions.
const (
	UseToken   NextAction = "use_token"   // give the token to the merchant
	Wait       NextAction = "wait"        // do not pay again; look later
	NewMandate NextAction = "new_mandate" // no money moved, and another closed mandate may work
	AskUser    NextAction = "ask_user"    // only the user can allow it
	Done       NextAction = "done"        // it is paid
	Stop       NextAction = "stop"        // trying again will not help
)
