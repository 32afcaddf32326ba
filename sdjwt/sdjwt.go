package sdjwt

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/internal/jose"
)

// SDJWT is one JWT with its disclosures put in place. It is well formed, but not
// verified: a [Link] is.
type SDJWT struct {
	text   string
	jwt    *JWT
	hash   Hash
	sdHash string
	claims Content

	delegates bool    // it has a delegate_payload
	elements  int     // how many elements of that are disclosed
	payload   Content // the last of them
	position  int
}

// Content is a JSON object with its disclosures put in place.
type Content struct {
	// JSON is compact, and spells each number and string as its signer did.
	JSON jsontext.Value
	// Members is the top level of JSON.
	Members Object
	// Withheld lists each object or array that has a digest with no disclosure,
	// which is either a decoy or something hidden. The empty path is JSON itself.
	Withheld []Path
}

// Path is the member names and array indexes that lead to a value.
// An index counts disclosed elements only.
type Path []string

// String returns the path as a JSON Pointer, such as "/constraints/1".
func (p Path) String() string {
	var pointer jsontext.Pointer
	for _, step := range p {
		pointer = pointer.AppendToken(step)
	}
	return string(pointer)
}

// Parse reads one SD-JWT that ends in "~", such as a link from [Split], and
// processes its disclosures as RFC 9901 §7.1 says. It checks no signature.
func Parse(text string) (*SDJWT, error) {
	if !strings.HasSuffix(text, "~") {
		return nil, jose.Errorf(Malformed, `an SD-JWT ends in "~"`)
	}
	if err := checkDisclosureCount(strings.Count(text, "~") - 1); err != nil {
		return nil, err
	}
	jwt, err := jose.ParseJWT(text[:strings.IndexByte(text, '~')])
	if err != nil {
		return nil, err
	}
	hash, err := HashOf(jwt)
	if err != nil {
		return nil, err
	}
	s := &SDJWT{text: text, jwt: jwt, hash: hash, sdHash: hash.Sum(text)}
	a := assemblers.Get().(*assembler)
	defer a.release()
	if err := a.assemble(s); err != nil {
		return nil, err
	}
	a.describe(s)
	return s, nil
}

// String returns the SD-JWT as it was parsed.
func (s *SDJWT) String() string { return s.text }

// JWT returns the signed part.
func (s *SDJWT) JWT() *JWT { return s.jwt }

// Hash returns the hash that _sd_alg names.
func (s *SDJWT) Hash() Hash { return s.hash }

// SDHash returns the sd_hash: the JWT, its disclosures and the final "~", under [SDJWT.Hash].
func (s *SDJWT) SDHash() string { return s.sdHash }

// Claims returns the JWT's payload as disclosed, without _sd and _sd_alg.
func (s *SDJWT) Claims() Content { return s.claims }

// Payload returns the disclosed element of delegate_payload, with paths that start
// at the element. It reports false unless there is exactly one, and it is an object.
func (s *SDJWT) Payload() (Content, bool) {
	if s.elements != 1 || s.payload.JSON.Kind() != '{' {
		return Content{}, false
	}
	return s.payload, true
}

// Position returns the index of [SDJWT.Payload] in the signed array, withheld elements included.
func (s *SDJWT) Position() int { return s.position }

// ID returns the [ContentID] of [SDJWT.Payload].
func (s *SDJWT) ID() string { return ContentID(s.jwt.SigningInput(), s.position) }
