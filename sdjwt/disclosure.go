package sdjwt

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/internal/jose"
)

// disclosure is [salt, name, value] for a member, or [salt, value] for an element.
type disclosure struct {
	number  int // from 1, in the token's order
	encoded string
	json    []byte
	used    bool
	value   span
	path    Path
}

// index decodes and hashes the disclosures, each of which ends in "~", and returns their size.
func (a *assembler) index(text string, hash Hash) (size int, err error) {
	a.disclosures = make([]disclosure, strings.Count(text, "~"))
	a.digests = make(map[string]*disclosure, len(a.disclosures))
	for i := range a.disclosures {
		d := &a.disclosures[i]
		d.number = i + 1
		if d.encoded, text, _ = strings.Cut(text, "~"); d.encoded == "" {
			return 0, jose.Errorf(Malformed, "%s is empty", d)
		}
		if d.json, err = jose.Decode(d.encoded); err != nil {
			return 0, jose.Within(d.String(), err)
		}
		digest := hash.Sum(d.encoded)
		if a.digests[digest] != nil {
			return 0, d.fault("repeats an earlier one")
		}
		a.digests[digest] = d
		size += len(d.json)
	}
	return size, nil
}

// lookUp reads a digest and returns its disclosure, or nil if that is withheld.
func (a *assembler) lookUp(in *jose.Reader) *disclosure {
	if in.Peek() != '"' {
		in.Fail(jose.Errorf(BadDisclosure, "a digest is not a string"))
		return nil
	}
	digest := string(jose.Unquote(in.Value()))
	d, known := a.digests[digest]
	if known && d == nil {
		in.Fail(jose.Errorf(BadDisclosure, "the digest %.90q occurs twice", digest))
	}
	a.digests[digest] = nil
	return d
}

// open returns a reader that is past the salt.
func (d *disclosure) open() *jose.Reader {
	in := jose.NewReader(d.json)
	if in.Peek() != '[' {
		in.Fail(d.fault("is not an array"))
	}
	in.Step()
	d.text(in, "salt")
	return in
}

func (d *disclosure) text(in *jose.Reader, role string) jsontext.Value {
	if in.Peek() != '"' {
		in.Fail(d.fault("has no string for its " + role))
	}
	return in.Value()
}

func (d *disclosure) expectValue(in *jose.Reader) {
	if !in.More() {
		in.Fail(d.fault("has too few elements for where its digest is"))
	}
}

// close ends a disclosure whose value has been written.
func (a *assembler) close(d *disclosure, in *jose.Reader, to step, value span) error {
	if in.More() {
		in.Fail(d.fault("has too many elements for where its digest is"))
	}
	in.Step()
	d.used, d.value = true, value
	if a.tracing {
		d.path = append(a.here(), to.String())
	}
	return in.Close()
}

func (d *disclosure) String() string { return "disclosure " + strconv.Itoa(d.number) }

func (d *disclosure) fault(what string) error { return jose.Errorf(BadDisclosure, "%s %s", d, what) }
