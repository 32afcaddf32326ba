package client

import (
	"errors"
	"fmt"
)

// An UnknownOutcomeError says that a write may or may not have taken effect.
//
// It does not unwrap, so that [errors.As] never takes a problem in it for a definite answer.
type UnknownOutcomeError struct {
	Call  string // such as "POST /v1/presentations"
	Cause error  // what left the first send in doubt
	Last  error  // what ended the call
}

func (e *UnknownOutcomeError) Error() string {
	return fmt.Sprintf("the outcome of %s is unknown, and it may have taken effect: %v", e.Call, e.Last)
}

// Is matches what ended the call, such as [context.Canceled].
func (e *UnknownOutcomeError) Is(target error) bool { return errors.Is(e.Last, target) }
