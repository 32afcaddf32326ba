package jose

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is how deeply JSON objects and arrays may nest.
const MaxDepth = 32

// ErrTooDeep is the error for JSON that nests past [MaxDepth].
var ErrTooDeep = Errorf(TooLarge, "JSON nests more than %d deep", MaxDepth)

// Object is the members of a JSON object, in order and not decoded.
type Object []Member

// Member is a name, unquoted, and its value as it was written.
type Member struct {
	Name  []byte
	Value jsontext.Value
}

// ParseObject checks all of data and returns its members, as slices of it.
func ParseObject(data []byte) (Object, error) {
	if tooDeep(data) {
		return nil, ErrTooDeep
	}
	r := NewReader(data)
	if r.Peek() != '{' {
		r.Fail(Errorf(Malformed, "not a JSON object"))
	}
	object := make(Object, 0, 6)
	for r.Step(); r.More(); {
		object = append(object, Member{Name: Unquote(r.Value()), Value: r.Value()})
	}
	r.Step()
	return object, r.Close()
}

// Get returns the member of exactly that name, or nil if it is absent or null.
func (o Object) Get(name string) jsontext.Value {
	for _, member := range o {
		if string(member.Name) == name && member.Value.Kind() != 'n' {
			return member.Value
		}
	}
	return nil
}

// Text returns the member of that name if it is a string, and otherwise "".
func (o Object) Text(name string) string { return string(Unquote(o.Get(name))) }

// Unquote returns the text of a valid JSON string, and nil for any other value.
func Unquote(value jsontext.Value) []byte {
	if value.Kind() != '"' {
		return nil
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, value) // A Reader has checked it.
	return text
}

func tooDeep(data []byte) bool {
	if bytes.Count(data, []byte("{"))+bytes.Count(data, []byte("[")) <= MaxDepth {
		return false
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data))
	for decoder.StackDepth() <= MaxDepth {
		if _, err := decoder.ReadToken(); err != nil {
			return false
		}
	}
	return true
}
