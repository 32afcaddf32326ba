package sdjwt

import (
	"crypto/rand"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/internal/jose"
)

// concealer replaces the marks that [Disclosable] writes with digests.
type concealer struct {
	hash        Hash
	disclosures []string
}

func (c *concealer) value(out []byte, in *jose.Reader) []byte {
	switch in.Peek() {
	case '{':
		return c.object(out, in)
	case '[':
		return c.array(out, in)
	default:
		return append(out, in.Value()...)
	}
}

func (c *concealer) object(out []byte, in *jose.Reader) []byte {
	var digests []string
	out = append(out, '{')
	for in.Step(); in.More(); {
		name := in.Value()
		if isMark(in) {
			digests = append(digests, c.digest(in, name))
		} else {
			out = c.value(append(append(separate(out), name...), ':'), in)
		}
	}
	in.Step()
	if digests != nil {
		slices.Sort(digests) // Their order would hint at the names.
		out = append(separate(out), `"_sd":["`+strings.Join(digests, `","`)+`"]`...)
	}
	return append(out, '}')
}

func (c *concealer) array(out []byte, in *jose.Reader) []byte {
	out = append(out, '[')
	for in.Step(); in.More(); {
		if out = separate(out); isMark(in) {
			out = append(out, `{"...":"`+c.digest(in, nil)+`"}`...)
		} else {
			out = c.value(out, in)
		}
	}
	in.Step()
	return append(out, ']')
}

// isMark tells a mark from a digest that the caller wrote by hand, in compact JSON.
func isMark(in *jose.Reader) bool {
	const mark = `{"...":[`
	next := in.Rest()
	return in.Peek() == '{' && strings.HasPrefix(strings.TrimLeft(string(next[:min(len(next), len(mark)+1)]), ":,"), mark)
}

// digest reads a mark and makes its disclosure: an element's if name is nil.
func (c *concealer) digest(in *jose.Reader, name jsontext.Value) string {
	before := len(c.disclosures)
	disclosure := []byte(`["` + rand.Text() + `",`)
	if name != nil {
		disclosure = append(append(disclosure, name...), ',')
	}
	in.Step() // {
	in.Step() // "..."
	in.Step() // [
	withheld := in.Value().Kind() == 't'
	encoded := jose.Encode(append(c.value(disclosure, in), ']'))
	in.Step() // ]
	in.Step() // }
	if c.disclosures = append(c.disclosures, encoded); withheld {
		c.disclosures = c.disclosures[:before] // Those inside it go too.
	}
	return c.hash.Sum(encoded)
}

// separate adds the comma that a member or element needs after another.
func separate(out []byte) []byte {
	if last := out[len(out)-1]; last == '{' || last == '[' {
		return out
	}
	return append(out, ',')
}
