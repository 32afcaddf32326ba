// Package jose reads and writes compact JWTs and JWKs, strictly: a token has
// one spelling, and each algorithm works with one kind of key.
//
// It is the only package that imports jwx, and uses it only for signatures and
// private keys, because jwx's own parser accepts many spellings of one token.
package jose

import "fmt"

// The reasons that an [Error] gives.
const (
	Malformed            = "malformed"
	UnsupportedAlgorithm = "unsupported_algorithm"
	BadSignature         = "bad_signature"
	BadDisclosure        = "bad_disclosure"
	BrokenChain          = "broken_chain"
	TooLarge             = "too_large"
)

// Error says why a token or key was not accepted.
type Error struct {
	Reason string // for programs: one of the constants
	Detail string // for people
}

func (e *Error) Error() string { return e.Reason + ": " + e.Detail }

// Errorf returns an [*Error] with a formatted detail.
func Errorf(reason, format string, args ...any) error {
	return &Error{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

// Within names the part of a token that err is about, and keeps its reason.
// Any other kind of error is returned as it is.
func Within(part string, err error) error {
	if e, ok := err.(*Error); ok { //nolint:errorlint // A wrapped one belongs to whoever wrapped it.
		return &Error{Reason: e.Reason, Detail: part + ": " + e.Detail}
	}
	return err
}
