package sdjwt

import (
	"bytes"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/internal/jose"
)

// This file walks a payload and copies it to assembler.out, in one pass. Where
// it meets a digest it continues in the disclosure, which is read only once.

func (a *assembler) value(in *jose.Reader) {
	switch kind := in.Peek(); {
	case kind != '{' && kind != '[':
		a.out = append(a.out, in.Value()...)
	case len(a.path) >= MaxDepth:
		in.Fail(jose.ErrTooDeep)
	case kind == '{':
		a.object(in)
	default:
		a.array(in)
	}
}

func (a *assembler) object(in *jose.Reader) {
	first, revealed, withheld := len(a.members), false, false
	a.out = append(a.out, '{')
	for in.Step(); in.More(); {
		quoted := in.Value()
		switch name := jose.Unquote(quoted); {
		case string(name) == "_sd":
			revealed, withheld = a.digestList(in)
		case a.isHashName(name):
			in.Value()
		default:
			a.member(in, quoted, name)
		}
	}
	in.Step()
	a.out = append(a.out, '}')
	if revealed {
		in.Fail(checkNames(a.members[first:]))
	}
	a.closeObject(first, withheld)
}

func (a *assembler) member(in *jose.Reader, quoted jsontext.Value, name []byte) span {
	if string(name) == "..." || string(name) == "_sd" || a.isHashName(name) {
		in.Fail(jose.Errorf(BadDisclosure, "the name %q is reserved", name))
	}
	a.out = separate(a.out)
	a.out = append(append(a.out, quoted...), ':')
	at := a.child(in, step{name: name})
	a.members = append(a.members, member{name, at})
	return at
}

// digestList reads the value of _sd, and writes the members that are disclosed.
func (a *assembler) digestList(in *jose.Reader) (revealed, withheld bool) {
	if in.Peek() != '[' {
		in.Fail(jose.Errorf(BadDisclosure, "_sd is not an array"))
	}
	for in.Step(); in.More(); {
		d := a.lookUp(in)
		if d == nil {
			withheld = true
			continue
		}
		revealed = true
		disclosed := d.open()
		quoted := d.text(disclosed, "name")
		name := jose.Unquote(quoted)
		d.expectValue(disclosed)
		in.Fail(a.close(d, disclosed, step{name: name}, a.member(disclosed, quoted, name)))
	}
	in.Step()
	return revealed, withheld
}

func (a *assembler) array(in *jose.Reader) {
	delegating := a.inDelegatePayload(1)
	shown, position := 0, 0
	a.out = append(a.out, '[')
	for in.Step(); in.More(); position++ {
		if at, ok := a.element(in, step{index: shown}, delegating); ok {
			shown++
			if delegating {
				a.elements, a.payload, a.position = shown, at, position
			}
		}
	}
	in.Step()
	a.out = append(a.out, ']')
	if shown < position {
		a.withheld = append(a.withheld, a.here())
	}
}

// element writes the next element of an array, unless it is withheld. In
// delegate_payload a bare string is a digest too, as some wallets write it.
func (a *assembler) element(in *jose.Reader, to step, bareDigests bool) (at span, shown bool) {
	var d *disclosure
	switch kind := in.Peek(); {
	case kind == '"' && bareDigests:
		d = a.lookUp(in)
	case kind == '{' && opensWrapper(in):
		d = a.placeholder(in)
	default:
		a.out = separate(a.out)
		return a.child(in, to), true
	}
	if d == nil {
		return span{}, false
	}
	disclosed := d.open()
	d.expectValue(disclosed)
	a.out = separate(a.out)
	at = a.child(disclosed, to)
	in.Fail(a.close(d, disclosed, to, at))
	return at, true
}

// opensWrapper reports whether the object that comes next starts with the name "...".
func opensWrapper(in *jose.Reader) bool {
	_, inside, _ := bytes.Cut(in.Rest(), []byte("{"))
	return bytes.HasPrefix(bytes.TrimLeftFunc(inside, unicode.IsSpace), []byte(`"..."`))
}

// placeholder reads {"...": digest}.
func (a *assembler) placeholder(in *jose.Reader) *disclosure {
	in.Step()
	in.Step()
	d := a.lookUp(in)
	if in.More() {
		in.Fail(jose.Errorf(BadDisclosure, `an object with "..." has other members`))
	}
	in.Step()
	return d
}

func (a *assembler) child(in *jose.Reader, to step) span {
	start := len(a.out)
	a.path = append(a.path, to)
	a.value(in)
	a.path = a.path[:len(a.path)-1]
	return span{start, len(a.out)}
}

func checkNames(members []member) error {
	seen := make(map[string]bool, len(members))
	for _, m := range members {
		if seen[string(m.name)] {
			return jose.Errorf(BadDisclosure, "the disclosed name %.60q is already in its object", m.name)
		}
		seen[string(m.name)] = true
	}
	return nil
}
