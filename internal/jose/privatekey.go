package jose

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/lestrrat-go/jwx/v2/jwk"
)

// PrivateKey signs with one algorithm. Its JSON is a private JWK: a secret.
type PrivateKey struct {
	key    crypto.Signer
	alg    Algorithm
	public *PublicKey
}

// GenerateKey makes a key for alg. An empty kid means the key's thumbprint.
func GenerateKey(alg Algorithm, kid string) (*PrivateKey, error) {
	key, err := generate(alg)
	if err != nil {
		return nil, err
	}
	return newPrivateKey(key, alg, kid)
}

func generate(alg Algorithm) (crypto.Signer, error) {
	for _, suite := range curves {
		if suite.algorithm == alg {
			return ecdsa.GenerateKey(suite.curve, rand.Reader)
		}
	}
	switch alg {
	case EdDSA:
		_, key, err := ed25519.GenerateKey(rand.Reader)
		return key, err
	case PS256, RS256:
		return rsa.GenerateKey(rand.Reader, minRSABits)
	default:
		return nil, unsupported(alg)
	}
}

func newPrivateKey(key crypto.Signer, alg Algorithm, kid string) (*PrivateKey, error) {
	public, err := NewPublicKey(key.Public(), "")
	if err != nil {
		return nil, err
	}
	public.jwk.ID = cmp.Or(kid, public.Thumbprint())
	return &PrivateKey{key: key, alg: cmp.Or(alg, public.algorithms[0]), public: public}, nil
}

// Public returns the key that verifies k's signatures. It has the same id.
func (k *PrivateKey) Public() *PublicKey { return k.public }

// ID returns the key's kid.
func (k *PrivateKey) ID() string { return k.public.ID() }

// Algorithm returns the algorithm that the key signs with.
func (k *PrivateKey) Algorithm() Algorithm { return k.alg }

// String names the key without revealing it.
func (k *PrivateKey) String() string { return fmt.Sprintf("%s private key %s", k.alg, k.ID()) }

// MarshalJSON writes the key as a private JWK.
func (k *PrivateKey) MarshalJSON() ([]byte, error) {
	key, err := jwk.FromRaw(k.key)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(key.Set(jwk.KeyIDKey, k.ID()), key.Set(jwk.AlgorithmKey, string(k.alg))); err != nil {
		return nil, err
	}
	return json.Marshal(key)
}

// UnmarshalJSON reads a private JWK. With no kid, its id is its thumbprint.
func (k *PrivateKey) UnmarshalJSON(data []byte) error {
	members, err := ParseObject(data)
	if err != nil {
		return Within("JWK", err)
	}
	var raw any
	err = jwk.ParseRawKey(data, &raw)
	signer, ok := raw.(crypto.Signer)
	if err != nil || !ok {
		return Errorf(Malformed, "the JWK is not a private ECDSA, Ed25519 or RSA key")
	}
	key, err := newPrivateKey(signer, Algorithm(members.Text("alg")), members.Text("kid"))
	if err != nil {
		return err
	}
	if key.signProbe() != nil {
		return Errorf(Malformed, "the JWK's private members, public members and alg do not belong together")
	}
	*k = *key
	return nil
}

// signProbe finds a damaged key when it is loaded, before it signs anything that matters.
func (k *PrivateKey) signProbe() error {
	text, err := k.Sign("", struct{}{})
	if err != nil {
		return err
	}
	token, err := ParseJWT(text)
	if err != nil {
		return err
	}
	return token.Verify(k.public)
}
