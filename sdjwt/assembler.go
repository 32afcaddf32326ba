package sdjwt

import (
	"slices"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/internal/jose"
)

const delegatePayload = "delegate_payload"

// assembler holds the state of putting one SD-JWT's disclosures in place.
type assembler struct {
	out     []byte
	path    []step   // to the value being written
	members []member // of the objects along path

	disclosures []disclosure
	digests     map[string]*disclosure // nil for a digest already met
	withheld    []Path
	tracing     bool // whether to note each disclosure's path

	elements       int // disclosed in delegate_payload; the rest describe the last of them
	payload        span
	payloadMembers []member
	position       int
}

// span is a part of assembler.out.
type span struct{ start, end int }

type member struct {
	name  []byte
	value span
}

// step is a member's name or, if that is nil, an element's index.
type step struct {
	name  []byte
	index int
	text  string // made once, so that many paths can share a long name
}

var assemblers = sync.Pool{New: func() any { return new(assembler) }}

func (a *assembler) release() {
	*a = assembler{path: a.path[:0], members: a.members[:0], payloadMembers: a.payloadMembers[:0]}
	assemblers.Put(a)
}

func (a *assembler) assemble(s *SDJWT) error {
	size, err := a.index(s.text[len(s.jwt.String())+1:], s.hash)
	if err != nil {
		return err
	}
	a.out = make([]byte, 0, len(s.jwt.Payload)+size)
	in := jose.NewReader(s.jwt.Payload)
	a.value(in)
	if err := in.Close(); err != nil {
		return err
	}
	for _, d := range a.disclosures {
		if !d.used {
			return d.fault("is not referred to by any digest")
		}
	}
	return nil
}

// describe gives s the result.
func (a *assembler) describe(s *SDJWT) {
	s.claims = Content{JSON: slices.Clip(a.out), Members: a.resolve(a.members), Withheld: a.withheld}
	s.delegates = s.claims.Members.Get(delegatePayload) != nil
	s.elements, s.position = a.elements, a.position
	s.payload = Content{JSON: a.slice(a.payload), Members: a.resolve(a.payloadMembers)}
	for _, path := range a.withheld {
		if len(path) >= 2 && path[0] == delegatePayload {
			s.payload.Withheld = append(s.payload.Withheld, path[2:])
		}
	}
}

func (a *assembler) slice(at span) jsontext.Value { return a.out[at.start:at.end:at.end] }

func (a *assembler) resolve(members []member) Object {
	object := make(Object, len(members))
	for i, m := range members {
		object[i] = jose.Member{Name: m.name, Value: a.slice(m.value)}
	}
	return object
}

// closeObject forgets the members from first on, but for the two objects that describe reports.
func (a *assembler) closeObject(first int, withheld bool) {
	if withheld {
		a.withheld = append(a.withheld, a.here())
	}
	if a.inDelegatePayload(2) {
		a.payloadMembers = append(a.payloadMembers[:0], a.members[first:]...)
	}
	if len(a.path) > 0 {
		a.members = a.members[:first]
	}
}

func (a *assembler) inDelegatePayload(depth int) bool {
	return len(a.path) == depth && string(a.path[0].name) == delegatePayload
}

func (a *assembler) isHashName(name []byte) bool {
	return len(a.path) == 0 && string(name) == "_sd_alg"
}

func (a *assembler) here() Path {
	path := make(Path, len(a.path))
	for i := range a.path {
		path[i] = a.path[i].String()
	}
	return path
}

func (s *step) String() string {
	switch {
	case s.name == nil:
		return strconv.Itoa(s.index)
	case s.text == "":
		s.text = string(s.name)
	}
	return s.text
}
