package sdjwt

import (
	"crypto"

	"github.com/mandated-ap2/mandated/internal/jose"
)

type (
	// Algorithm is a JWS signature algorithm.
	Algorithm = jose.Algorithm
	// PublicKey verifies signatures. Its JSON is a JWK; reading a private,
	// symmetric or weak one is an error. ID returns its kid, and Thumbprint its
	// RFC 7638 thumbprint.
	PublicKey = jose.PublicKey
	// PrivateKey signs. Its JSON is a private JWK. Public returns its PublicKey,
	// and Sign(typ, claims) a plain JWT.
	PrivateKey = jose.PrivateKey
	// KeySet is a JWK Set.
	KeySet = jose.KeySet
	// JWT is a well-formed compact JWT, with a Header, a Payload and its Claims.
	// Verify(key) checks its signature.
	JWT = jose.JWT
	// Header is the alg, typ, kid and x5c of a JWT.
	Header = jose.Header
	// Object is the members of a JSON object. Get(name) returns one as it was
	// written, or nil if it is absent or null; Text(name) returns a string.
	Object = jose.Object
	// Error says why a token was not accepted, by a Reason and a Detail.
	Error = jose.Error
)

// The supported algorithms. Each works only with its own key type and curve.
const (
	ES256 = jose.ES256
	ES384 = jose.ES384
	ES512 = jose.ES512
	EdDSA = jose.EdDSA
	PS256 = jose.PS256
	RS256 = jose.RS256
)

// The reasons that an [Error] gives.
const (
	Malformed            = jose.Malformed
	UnsupportedAlgorithm = jose.UnsupportedAlgorithm
	BadSignature         = jose.BadSignature
	BadDisclosure        = jose.BadDisclosure
	BrokenChain          = jose.BrokenChain
	TooLarge             = jose.TooLarge
)

// GenerateKey makes a key for alg. An empty kid means the key's thumbprint.
func GenerateKey(alg Algorithm, kid string) (*PrivateKey, error) { return jose.GenerateKey(alg, kid) }

// NewPublicKey wraps an ECDSA, Ed25519 or RSA key, such as a certificate's.
func NewPublicKey(key crypto.PublicKey, kid string) (*PublicKey, error) {
	return jose.NewPublicKey(key, kid)
}

// ParseJWT reads a plain JWT without verifying it.
func ParseJWT(text string) (*JWT, error) { return jose.ParseJWT(text) }
