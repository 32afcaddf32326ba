package jose

import (
	"crypto"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
)

// PublicKey verifies signatures. It is immutable, and its JSON is a JWK.
type PublicKey struct {
	key        crypto.PublicKey
	jwk        publicJWK
	algorithms []Algorithm // those of its type and curve
}

// KeySet is a JWK Set.
type KeySet struct {
	Keys []*PublicKey `json:"keys"`
}

// NewPublicKey wraps an ECDSA, Ed25519 or RSA key, such as a certificate's.
func NewPublicKey(key crypto.PublicKey, kid string) (*PublicKey, error) {
	jwk, err := describe(key)
	if err != nil {
		return nil, err
	}
	jwk.ID = kid
	return jwk.publicKey()
}

// ParsePublicKey reads a JWK. A private, symmetric or weak key is an [*Error].
func ParsePublicKey(data []byte) (*PublicKey, error) {
	members, err := ParseObject(data)
	if err != nil {
		return nil, Within("JWK", err)
	}
	if members.Get("d") != nil || members.Get("p") != nil || members.Get("q") != nil {
		return nil, Errorf(Malformed, "the JWK holds a private key; give only its public members")
	}
	jwk, err := readJWK(members)
	if err != nil {
		return nil, err
	}
	return jwk.publicKey()
}

// ID returns the key's kid, which may be empty.
func (k *PublicKey) ID() string { return k.jwk.ID }

// Supports reports whether alg suits the key's type and curve, and its JWK's alg and use.
func (k *PublicKey) Supports(alg Algorithm) bool {
	return k != nil && slices.Contains(k.algorithms, alg) &&
		(k.jwk.Algorithm == "" || k.jwk.Algorithm == string(alg)) &&
		(k.jwk.Use == "" || k.jwk.Use == "sig")
}

// Thumbprint returns the key's RFC 7638 SHA-256 thumbprint, in base64url.
func (k *PublicKey) Thumbprint() string {
	var members []byte
	switch j := k.jwk; j.Type {
	case "RSA":
		members = fmt.Appendf(nil, `{"e":%q,"kty":"RSA","n":%q}`, j.E, j.N)
	case "OKP":
		members = fmt.Appendf(nil, `{"crv":%q,"kty":"OKP","x":%q}`, j.Curve, j.X)
	default:
		members = fmt.Appendf(nil, `{"crv":%q,"kty":"EC","x":%q,"y":%q}`, j.Curve, j.X, j.Y)
	}
	sum := sha256.Sum256(members)
	return Encode(sum[:])
}

// MarshalJSON writes the key as a JWK.
func (k *PublicKey) MarshalJSON() ([]byte, error) { return json.Marshal(k.jwk) }

// UnmarshalJSON is [ParsePublicKey].
func (k *PublicKey) UnmarshalJSON(data []byte) error {
	parsed, err := ParsePublicKey(data)
	if err == nil {
		*k = *parsed
	}
	return err
}
