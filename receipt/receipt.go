// Package receipt signs and verifies AP2 receipts.
//
// A [Mandate] receipt is a verifier's decision on a presented mandate. A
// [Payment] receipt is a processor's word on whether money moved, and a
// [Checkout] receipt a merchant's on whether it took the order. Each is a
// plain JWT that names the mandate by a hash, its reference.
//
// The package reads no clock and does no I/O. A receipt that is not accepted
// gets a [*mandate.Refusal].
package receipt

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
)

const (
	jwtType = "JWT"

	statusSuccess = "Success"
	statusError   = "Error"

	maxIDBytes          = 512
	maxDescriptionBytes = 1024
	maxUnixSeconds      = 253402300799 // the end of the year 9999
)

func status(success bool) string {
	if success {
		return statusSuccess
	}
	return statusError
}

// member leaves out empty text, unless AP2's schema requires the member.
func member(text string, required bool) *string {
	if text == "" && !required {
		return nil
	}
	return &text
}

func parse(token string) (*sdjwt.JWT, error) {
	jwt, err := sdjwt.ParseJWT(strings.Trim(token, " \t\r\n"))
	return jwt, asRefusal(err)
}

func asRefusal(err error) error {
	if fault, ok := errors.AsType[*sdjwt.Error](err); ok {
		return mandate.Refuse(mandate.Reason(fault.Reason), "%s", fault.Detail)
	}
	return err
}

// reader takes a receipt's members as values that are safe to store, and keeps the first fault.
type reader struct {
	claims sdjwt.Object
	err    error
}

func (r *reader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = mandate.Refuse(mandate.InvalidContent, "the receipt's "+format, args...)
	}
}

func (r *reader) text(name string) string {
	if value := r.claims.Get(name); value != nil && value.Kind() != '"' {
		r.fail("%s is %.40s, not a string", name, value)
	}
	text := r.claims.Text(name)
	if strings.ContainsRune(text, 0) {
		r.fail("%s holds the character U+0000", name)
	}
	return text
}

func (r *reader) id(name string) string {
	id := r.text(name)
	if len(id) > maxIDBytes {
		r.fail("%s has %d bytes; the limit is %d", name, len(id), maxIDBytes)
	}
	return id
}

func (r *reader) requiredID(name string) string {
	id := r.id(name)
	if id == "" {
		r.fail("%s is missing", name)
	}
	return id
}

// description is cut short rather than refused: wordiness is no reason to ignore a payment's outcome.
func (r *reader) description() string {
	text := r.text("error_description")
	return strings.ToValidUTF8(text[:min(len(text), maxDescriptionBytes)], "")
}

// succeeded reads a member that is success or error, in any letter case.
func (r *reader) succeeded(name string) bool {
	outcome := r.text(name)
	lower := strings.ToLower(outcome)
	if lower != "success" && lower != "error" {
		r.fail("%s is %.40q, not success or error", name, outcome)
	}
	return lower == "success"
}

func (r *reader) issuedAt() time.Time {
	seconds, err := strconv.ParseFloat(string(r.claims.Get("iat")), 64)
	if err != nil || seconds < 0 {
		r.fail("iat is missing, or not a number of seconds since 1970")
		return time.Time{}
	}
	return time.Unix(int64(math.Min(seconds, maxUnixSeconds)), 0).UTC()
}
