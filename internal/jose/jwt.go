package jose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/lestrrat-go/jwx/v2/jwa"
	"github.com/lestrrat-go/jwx/v2/jws"
)

// Algorithm is a JWS signature algorithm.
type Algorithm string

// The supported algorithms.
const (
	ES256 Algorithm = "ES256"
	ES384 Algorithm = "ES384"
	ES512 Algorithm = "ES512"
	EdDSA Algorithm = "EdDSA"
	PS256 Algorithm = "PS256"
	RS256 Algorithm = "RS256"
)

var algorithms = []Algorithm{ES256, ES384, ES512, EdDSA, PS256, RS256}

func unsupported(alg Algorithm) error {
	return Errorf(UnsupportedAlgorithm, "alg %.40q is not one of %v", alg, algorithms)
}

// Header is what counts in a JWT's header. A key that the header offers for
// itself (jwk, jku, x5u) is left out, so that nothing can come to trust it.
type Header struct {
	Algorithm Algorithm `json:"alg"`
	Type      string    `json:"typ,omitempty"`
	KeyID     string    `json:"kid,omitempty"`
	X5C       []string  `json:"x5c,omitempty"` // certificates in standard base64, the signer's first
}

// JWT is a well-formed token. Nothing in it is authentic until [JWT.Verify] says so.
type JWT struct {
	Header  Header
	Payload []byte // a valid JSON object
	Claims  Object // the members of Payload

	text      string
	signature []byte
}

// ParseJWT reads a compact JWT. Errors are of type [*Error].
func ParseJWT(text string) (*JWT, error) {
	if dots := strings.Count(text, "."); dots != 2 {
		return nil, Errorf(Malformed, "a JWT has 3 parts joined by dots, not %d", dots+1)
	}
	header, rest, _ := strings.Cut(text, ".")
	payload, signature, _ := strings.Cut(rest, ".")
	t := &JWT{text: text}
	var err error
	if t.Header, err = parseHeader(header); err != nil {
		return nil, Within("JWT header", err)
	}
	if t.Payload, err = Decode(payload); err != nil {
		return nil, Within("JWT payload", err)
	}
	if t.Claims, err = ParseObject(t.Payload); err != nil {
		return nil, Within("JWT payload", err)
	}
	if t.signature, err = Decode(signature); err != nil {
		return nil, Within("JWT signature", err)
	}
	return t, nil
}

func parseHeader(text string) (Header, error) {
	data, err := Decode(text)
	if err != nil {
		return Header{}, err
	}
	members, err := ParseObject(data)
	if err != nil {
		return Header{}, err
	}
	header := Header{Algorithm: Algorithm(members.Text("alg")), Type: members.Text("typ"), KeyID: members.Text("kid")}
	if !slices.Contains(algorithms, header.Algorithm) {
		return Header{}, unsupported(header.Algorithm)
	}
	for _, member := range members {
		switch name := string(member.Name); name {
		case "crit":
			return Header{}, Errorf(UnsupportedAlgorithm, "no crit extension is supported")
		case "typ", "kid":
			if kind := member.Value.Kind(); kind != '"' && kind != 'n' {
				return Header{}, Errorf(Malformed, "%s is not a string", member.Name)
			}
		case "x5c":
			var certificates []string
			if json.Unmarshal(member.Value, &certificates) != nil {
				return Header{}, Errorf(Malformed, "x5c is not an array of strings")
			}
			header.X5C = certificates
		}
	}
	return header, nil
}

// String returns the token as it was parsed.
func (t *JWT) String() string { return t.text }

// SigningInput returns header.payload: unlike the signature, only the signer can change it.
func (t *JWT) SigningInput() string { return t.text[:strings.LastIndexByte(t.text, '.')] }

// Verify checks that key signed the token, with an algorithm that suits key.
func (t *JWT) Verify(key *PublicKey) error {
	alg := t.Header.Algorithm
	if !key.Supports(alg) {
		return Errorf(UnsupportedAlgorithm, "the signer's key is not one for %s signatures", alg)
	}
	verifier, err := jws.NewVerifier(jwa.SignatureAlgorithm(alg))
	if err != nil {
		return unsupported(alg)
	}
	if verifier.Verify([]byte(t.SigningInput()), t.signature, key.key) != nil {
		return Errorf(BadSignature, "the %s signature is not by the expected key", alg)
	}
	return nil
}

// Sign returns claims as a compact JWT, with typ and the key's id in its header.
func (k *PrivateKey) Sign(typ string, claims any) (string, error) {
	return k.SignWithHeader(Header{Type: typ, KeyID: k.ID()}, claims)
}

// SignWithHeader is Sign with a header of the caller's own, to which it adds the algorithm.
func (k *PrivateKey) SignWithHeader(header Header, claims any) (string, error) {
	header.Algorithm = k.alg
	head, err := json.Marshal(header)
	if err != nil {
		return "", fmt.Errorf("writing a JWT header: %w", err)
	}
	payload, err := json.Marshal(claims, json.Deterministic(true))
	if err != nil {
		return "", fmt.Errorf("writing JWT claims: %w", err)
	}
	signer, err := jws.NewSigner(jwa.SignatureAlgorithm(k.alg))
	if err != nil {
		return "", unsupported(k.alg)
	}
	input := Encode(head) + "." + Encode(payload)
	signature, err := signer.Sign([]byte(input), k.key)
	if err != nil {
		return "", fmt.Errorf("signing with %s: %w", k.alg, err)
	}
	return input + "." + Encode(signature), nil
}
