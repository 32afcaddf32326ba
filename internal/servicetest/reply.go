package servicetest

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// A Reply is a whole HTTP response. Its Status is 0 if none came.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte

	t    testing.TB
	call string
}

func (r *Reply) String() string { return fmt.Sprintf("%s gave %d %.600s", r.call, r.Status, r.Body) }

// Is ends the test unless the reply has this status.
func (r *Reply) Is(status int) *Reply {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("%v; want %d", r, status)
	}
	return r
}

// Problem fails the test unless the reply is a problem with this status and reason. The test goes on.
func (r *Reply) Problem(status int, reason string) api.Problem {
	r.t.Helper()
	var problem api.Problem
	if json.Unmarshal(r.Body, &problem) != nil || r.Status != status || problem.Status != status || problem.Reason != reason {
		r.t.Errorf("%v; want %d %s", r, status, reason)
	}
	return problem
}

// Read returns the body of a success, and ends the test on any other reply.
func Read[T any](r *Reply) T {
	r.t.Helper()
	var body T
	if r.Status/100 != 2 {
		r.t.Fatalf("%v; want a success", r)
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		r.t.Fatalf("%v: %v", r, err)
	}
	return body
}
