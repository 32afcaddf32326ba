package mandate

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/sdjwt"
)

// optional decodes and validates one member of a mandate, so that a fault in it leaves the others
// readable. The result is nil if the member is absent, null or faulty.
func optional[T any](members sdjwt.Object, name string, validate func(T) error) (*T, error) {
	raw := members.Get(name)
	if raw == nil {
		return nil, nil
	}
	value := new(T)
	err := plainJSONError(json.Unmarshal(raw, value))
	if err == nil && validate != nil {
		err = validate(*value)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return value, nil
}

// required is like optional, but reports a missing member too. It sets into only to a valid value.
func required[T any](members sdjwt.Object, name string, validate func(T) error, into *T) error {
	value, err := optional(members, name, validate)
	if value == nil {
		return cmp.Or(err, fmt.Errorf("%s is missing", name))
	}
	*into = *value
	return nil
}

// ifPresent decodes a member into a value, which it leaves alone if the member is absent, null or faulty.
func ifPresent[T any](members sdjwt.Object, name string, into *T) error {
	value, err := optional[T](members, name, nil)
	if value != nil {
		*into = *value
	}
	return err
}

// plainJSONError words a decoding error for someone who wrote the JSON and knows nothing of Go.
func plainJSONError(err error) error {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok || semantic.GoType == nil {
		return err
	}
	where := clip(strings.TrimPrefix(string(semantic.JSONPointer), "/"), maxQuotedBytes)
	if where == "" {
		where = "the value"
	}
	if semantic.JSONValue != nil {
		where += " is " + clip(string(semantic.JSONValue), maxQuotedBytes) + ", and"
	}
	return fmt.Errorf("%s must be %s", where, jsonTypeName(semantic.GoType))
}

func jsonTypeName(t reflect.Type) string {
	switch {
	case t == reflect.TypeFor[Date]():
		return "a date such as 2027-04-30 or 2027-04-30T18:00:00Z"
	case t == reflect.TypeFor[Decimal]() || t.Kind() == reflect.Float64:
		return "a number"
	case t.Kind() == reflect.Int64:
		return "an integer below 2^53, with no decimal point"
	case t.Kind() == reflect.String:
		return "a string"
	case t.Kind() == reflect.Slice:
		return "an array"
	default:
		return "an object"
	}
}

// refuseNUL reports U+0000 in any string of valid JSON, where it has only the one spelling.
func refuseNUL(raw []byte) error {
	nul := []byte(`\u0000`)
	if bytes.Contains(raw, nul) && bytes.Contains(bytes.ReplaceAll(raw, []byte(`\\`), nil), nul) {
		return errors.New("a string holds the character U+0000")
	}
	return nil
}
