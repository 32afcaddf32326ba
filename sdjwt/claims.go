package sdjwt

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Disclosable marks a member's value or an array's element, anywhere in the
// claims given to [Issue], as one that the token's holder may hide.
type Disclosable[T any] struct {
	Value T
	// Withheld leaves the disclosure out from the start, so only its digest remains.
	Withheld bool
}

// Disclose marks value as disclosable.
func Disclose[T any](value T) Disclosable[T] { return Disclosable[T]{Value: value} }

// Withhold signs the digest of value, and gives nobody its disclosure.
func Withhold[T any](value T) Disclosable[T] { return Disclosable[T]{Value: value, Withheld: true} }

// Decoy is a member or element that adds a digest of nothing, to hide how many real ones there are.
func Decoy() Disclosable[any] { return Withhold[any](nil) }

// MarshalJSON writes the mark that [Issue] replaces: {"...": [withheld, value]}.
// RFC 9901 reserves that name, so no claim can be taken for a mark.
func (d Disclosable[T]) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string][2]any{"...": {d.Withheld, d.Value}}, json.Deterministic(true))
}

// UnmarshalJSON reads a disclosed value, so that one type can serve issuer and verifier.
func (d *Disclosable[T]) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &d.Value) }

// Members is changes to a JSON object, by name. A value adds or replaces that
// member, and nil removes it. A [jsontext.Value] is written as it is spelled.
type Members map[string]any

// Amend returns the JSON of object with each set of changes applied in turn.
func Amend(object any, changes ...Members) (jsontext.Value, error) {
	data, err := json.Marshal(object, json.Deterministic(true))
	if err != nil {
		return nil, fmt.Errorf("writing claims: %w", err)
	}
	var members map[string]jsontext.Value
	if err := json.Unmarshal(data, &members); err != nil || members == nil {
		return nil, fmt.Errorf("claims must be a JSON object, which a %T is not", object)
	}
	for _, set := range changes {
		for name, value := range set {
			if value == nil {
				delete(members, name)
			} else if members[name], err = json.Marshal(value, json.Deterministic(true)); err != nil {
				return nil, fmt.Errorf("writing the claim %q: %w", name, err)
			}
		}
	}
	return json.Marshal(members, json.Deterministic(true))
}
