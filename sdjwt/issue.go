package sdjwt

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/internal/jose"
)

// Options adjusts how an SD-JWT is issued. The zero value suits most uses.
type Options struct {
	Type   string   // the header's typ; by default "dc+sd-jwt", or for a hop the one that it needs
	X5C    []string // the header's certificates
	Hash   Hash
	Claims Members // changes to the top level, applied last
}

// Binding is what a hop or KB-JWT says of the occasion that it was signed for.
type Binding struct {
	IssuedAt time.Time // required
	Audience string
	Nonce    string
	// JWTOnly binds a hop by issuer_jwt_hash rather than sd_hash, which leaves
	// later holders free to hide disclosures of the link before it.
	JWTOnly bool
}

// Issue signs claims, any value whose JSON is an object, as an SD-JWT with all its disclosures.
func Issue(key *PrivateKey, claims any, options Options) (string, error) {
	marked, err := Amend(claims, Members{"_sd_alg": options.Hash.String()}, options.Claims)
	if err != nil {
		return "", err
	}
	c, in := concealer{hash: options.Hash}, jose.NewReader(marked)
	payload := jsontext.Value(c.value(nil, in))
	if err := in.Close(); err != nil {
		return "", err
	}
	header := Header{Type: cmp.Or(options.Type, "dc+sd-jwt"), KeyID: key.ID(), X5C: options.X5C}
	jwt, err := key.SignWithHeader(header, payload)
	if err != nil {
		return "", err
	}
	return join(jwt, c.disclosures), nil
}

// IssueRoot starts a chain whose root carries payload in its delegate_payload.
func IssueRoot(key *PrivateKey, payload any, options Options) (string, error) {
	return Issue(key, Members{delegatePayload: []any{Disclose(payload)}}, options)
}

// Delegate returns chain with one more hop, which carries payload.
// For it to verify, key must be the one in the cnf of the chain's last link.
func Delegate(chain string, key *PrivateKey, payload any, binding Binding, options Options) (string, error) {
	chain, claims, err := bind(chain, binding)
	if err != nil {
		return "", err
	}
	content, err := Amend(payload)
	if err != nil {
		return "", err
	}
	members, err := jose.ParseObject(content)
	typ := hopType
	if err == nil && members.Get("cnf") != nil {
		typ += furtherKey
	}
	options.Type = cmp.Or(options.Type, typ)
	claims.Payload = []any{Disclose(content)}
	hop, err := Issue(key, claims, options)
	if err != nil {
		return "", err
	}
	return chain + "~" + hop, nil
}

// BindKey ends chain with a KB-JWT, which proves that the presenter holds key.
func BindKey(chain string, key *PrivateKey, binding Binding) (string, error) {
	binding.JWTOnly = false
	chain, claims, err := bind(chain, binding)
	if err != nil {
		return "", err
	}
	jwt, err := key.SignWithHeader(Header{Type: keyBindingType}, claims)
	if err != nil {
		return "", err
	}
	return chain + jwt, nil
}

type boundClaims struct {
	Payload  []any  `json:"delegate_payload,omitempty"`
	IssuedAt int64  `json:"iat"`
	Audience string `json:"aud,omitempty"`
	Nonce    string `json:"nonce,omitempty"`
	SDHash   string `json:"sd_hash,omitempty"`
	JWTHash  string `json:"issuer_jwt_hash,omitempty"`
}

// bind returns chain without white space, and the claims that tie a JWT to its end.
func bind(chain string, binding Binding) (string, boundClaims, error) {
	if binding.IssuedAt.IsZero() {
		return "", boundClaims{}, errors.New("sdjwt: Binding.IssuedAt is not set")
	}
	parts, last, err := openEnd(chain)
	if err != nil {
		return "", boundClaims{}, err
	}
	claims := boundClaims{IssuedAt: binding.IssuedAt.Unix(), Audience: binding.Audience, Nonce: binding.Nonce}
	if binding.JWTOnly {
		claims.JWTHash = last.hash.Sum(last.jwt.String())
	} else {
		claims.SDHash = last.sdHash
	}
	return parts.Token, claims, nil
}

// openEnd reads the last link of a chain that no KB-JWT has ended.
func openEnd(chain string) (Parts, *SDJWT, error) {
	parts, err := Split(chain)
	if err != nil {
		return Parts{}, nil, err
	}
	if parts.KeyBinding != "" {
		return Parts{}, nil, jose.Errorf(BrokenChain, "the chain already ends in a KB-JWT")
	}
	last, err := Parse(parts.Last())
	return parts, last, err
}

func join(jwt string, disclosures []string) string {
	return strings.Join(append([]string{jwt}, disclosures...), "~") + "~"
}
