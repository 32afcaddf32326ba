package auditlog

import (
	"crypto/ed25519"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"golang.org/x/mod/sumdb/note"

	"github.com/mandated-ap2/mandated/sdjwt"
)

const (
	// kidPrefix cannot start a thumbprint, which is a receipt key's kid.
	kidPrefix = "log:"
	// keyUse is not "sig", so a JWT verifier that is given the whole key set passes the key over.
	keyUse = "tlog-checkpoint"
)

type logJWK struct {
	Type  string `json:"kty"`
	Curve string `json:"crv"`
	X     string `json:"x"`
	ID    string `json:"kid"`
	Use   string `json:"use"`
}

// PublicKey returns a log key as it is published.
func PublicKey(key ed25519.PrivateKey) (published *sdjwt.PublicKey, err error) {
	public := key.Public().(ed25519.PublicKey)
	plain, err := sdjwt.NewPublicKey(public, "")
	if err != nil {
		return nil, err
	}
	jwk, err := json.Marshal(logJWK{"OKP", "Ed25519", base64.RawURLEncoding.EncodeToString(public), kidPrefix + plain.Thumbprint(), keyUse})
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(jwk, &published)
	return published, err
}

// ReceiptKeys returns the keys of a published set that sign receipts.
func ReceiptKeys(keys sdjwt.KeySet) sdjwt.KeySet {
	return sdjwt.KeySet{Keys: slices.DeleteFunc(slices.Clone(keys.Keys), func(key *sdjwt.PublicKey) bool { return key == nil || isLogKey(key) })}
}

func isLogKey(key *sdjwt.PublicKey) bool { return key != nil && strings.HasPrefix(key.ID(), kidPrefix) }

// logVerifiers returns a verifier for each log key of a set, under the name origin.
func logVerifiers(origin string, keys sdjwt.KeySet) (note.Verifiers, error) {
	var verifiers []note.Verifier
	for _, key := range keys.Keys {
		if !isLogKey(key) {
			continue
		}
		public, err := rawKey(key)
		if err != nil {
			return nil, err
		}
		verifier, err := newVerifier(origin, public)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(verifiers, func(v note.Verifier) bool { return v.KeyHash() == verifier.KeyHash() }) { // sets saved at different times may be joined
			verifiers = append(verifiers, verifier)
		}
	}
	return note.VerifierList(verifiers...), nil
}

func rawKey(key *sdjwt.PublicKey) (ed25519.PublicKey, error) {
	text, err := json.Marshal(key)
	if err != nil {
		return nil, err
	}
	var jwk logJWK
	if err := json.Unmarshal(text, &jwk); err != nil {
		return nil, err
	}
	return base64.RawURLEncoding.DecodeString(jwk.X)
}

func newVerifier(origin string, key ed25519.PublicKey) (note.Verifier, error) {
	text, err := note.NewEd25519VerifierKey(origin, key)
	if err != nil {
		return nil, err
	}
	return note.NewVerifier(text)
}

// A signer has the name and key hash of its verifier.
type signer struct {
	note.Verifier
	key ed25519.PrivateKey
}

func (s signer) Sign(message []byte) ([]byte, error) { return ed25519.Sign(s.key, message), nil }
