// Package inspect shows what a token says. It verifies nothing.
package inspect

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/internal/jose"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
)

// Token is a chain or a plain JWT, taken apart.
type Token struct {
	Verified   bool                `json:"verified"` // never true: it is there for whoever reads the JSON
	Parts      []Part              `json:"parts"`
	References *mandate.References `json:"references,omitzero"` // of a chain
}

// Part is one JWT, with its disclosures in place.
type Part struct {
	Kind   string         `json:"kind"`
	ID     string         `json:"id,omitzero"` // of a mandate
	Hash   string         `json:"hash"`        // an SD-JWT's sd_hash, or the SHA-256 of a plain JWT
	Header sdjwt.Header   `json:"header"`
	Claims jsontext.Value `json:"claims"`
	// Disclosed and Withheld are JSON Pointers into Claims: to each value that came
	// in a disclosure, and to each object or array that has a digest without one.
	Disclosed []string `json:"disclosed"`
	Withheld  []string `json:"withheld"`
}

var mandateKinds = map[string]string{
	"mandate.payment.open.1":  "open Payment Mandate",
	"mandate.payment.1":       "closed Payment Mandate",
	"mandate.checkout.open.1": "open Checkout Mandate",
	"mandate.checkout.1":      "closed Checkout Mandate",
}

// Read takes apart a chain, a checkout, a receipt or any other JWT.
func Read(token string) (*Token, error) {
	if !strings.Contains(token, "~") {
		part, err := readJWT(token)
		return &Token{Parts: []Part{part}}, err
	}
	pieces, err := sdjwt.Split(token)
	if err != nil {
		return nil, err
	}
	links, err := pieces.Parse(0)
	if err != nil {
		return nil, err
	}
	t := &Token{References: new(mandate.Identify(token).References)}
	for _, link := range links {
		part, err := readLink(link)
		if err != nil {
			return nil, err
		}
		t.Parts = append(t.Parts, part)
	}
	if pieces.KeyBinding != "" {
		part, err := readJWT(pieces.KeyBinding)
		if err != nil {
			return nil, fmt.Errorf("after the last ~: %w", err)
		}
		t.Parts = append(t.Parts, part)
	}
	return t, nil
}

func readJWT(text string) (Part, error) {
	jwt, err := sdjwt.ParseJWT(text)
	if err != nil {
		return Part{}, err
	}
	return Part{Kind: kindOf(jwt.Claims), Hash: sdjwt.SHA256.Sum(text), Header: jwt.Header, Claims: jwt.Payload}, checkPointers(jwt.Payload)
}

// maxPointer keeps the work linear, since a member's name is part of the pointer of everything inside it.
const maxPointer = 512

func checkPointers(claims []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewReader(claims))
	for {
		if _, err := decoder.ReadToken(); err != nil {
			return nil // the end: parsing the token has checked the syntax
		}
		if pointer := decoder.StackPointer(); len(pointer) > maxPointer {
			return fmt.Errorf("the path %.40q… is longer than %d bytes", pointer, maxPointer)
		}
	}
}

func kindOf(claims jose.Object) string {
	has := func(name string) bool { return claims.Get(name) != nil }
	switch {
	case has("reference") && has("presentation_hash"):
		return "Mandate Receipt"
	case has("reference") && has("payment_id"):
		return "Payment Receipt"
	case has("reference") && has("order_id"):
		return "Checkout Receipt"
	case has("reference"):
		return "receipt"
	case has("line_items"):
		return "checkout"
	case has("sd_hash"):
		return "key binding"
	}
	return "JWT"
}

func readLink(link *sdjwt.SDJWT) (Part, error) {
	claims := link.Claims()
	if err := checkPointers(claims.JSON); err != nil {
		return Part{}, err
	}
	part := Part{Kind: "SD-JWT", Hash: link.SDHash(), Header: link.JWT().Header, Claims: claims.JSON}
	if payload, ok := link.Payload(); ok {
		part.ID = link.ID()
		if kind, known := mandateKinds[payload.Members.Text("vct")]; known {
			part.Kind = kind
		}
	} else if claims.Members.Get("cnf") != nil {
		part.Kind = "user credential"
	}
	for _, path := range claims.Withheld {
		part.Withheld = append(part.Withheld, path.String())
	}
	_, err := sdjwt.Present(link.String(), func(d sdjwt.Disclosure) bool {
		part.Disclosed = append(part.Disclosed, d.Path.String())
		return true
	})
	return part, err
}
