package keyfile

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/internal/jose"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
)

var (
	private    = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	publicJWK  = fmt.Sprintf(`{"kty":"OKP","crv":"Ed25519","x":%q}`, jose.Encode(private[ed25519.SeedSize:]))
	privateJWK = fmt.Sprintf(`{"d":%q,%s`, jose.Encode(private.Seed()), publicJWK[1:])
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestEveryFormOfTrustFileTrustsTheKey(t *testing.T) {
	jwt := must(sdjwt.ParseJWT(must(must(Private([]byte(privateJWK))).Sign("JWT", struct{}{}))))
	template := &x509.Certificate{IsCA: true, BasicConstraintsValid: true}
	certificate := must(x509.CreateCertificate(rand.Reader, template, template, private.Public(), private))
	publicPEM := string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(private.Public()))}))
	set := `{"keys":[` + publicJWK + `]}`
	for _, text := range []string{
		publicJWK, set, `{"keys":{"role":"issuer","jwks":` + set + `}}`,
		publicPEM, "The wallet's key\r\n" + strings.ReplaceAll(publicPEM, "\n", "\r\n"),
		string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})),
	} {
		trust, err := Trust([]byte(text))
		if err == nil {
			_, err = trust.Signers(mandate.Issuer, jwt, "", time.Now())
		}
		if err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestBadTrustFilesNameTheCause(t *testing.T) {
	for cause, text := range map[string]string{
		"nothing is fetched offline": `{"bank":{"role":"issuer","jwks_uri":"https://bank.example/keys"}}`,
		"holds a private key":        privateJWK,
		"names no party":             `{}`,
		"needs keys":                 `{"keys":[]}`,
		`"jwk"`:                      `{"bank":{"role":"issuer","jwk":` + publicJWK + `}}`,
		"neither a JSON object":      "ssh-ed25519 AAAA",
		"is damaged":                 "-----BEGIN PUBLIC KEY-----\nAAAA",
		"not a PUBLIC KEY":           string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY"})),
	} {
		if _, err := Trust([]byte(text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestPublicTakesOneKey(t *testing.T) {
	fromPrivate, err1 := Public([]byte(privateJWK))
	fromSet, err2 := Public([]byte(`{"keys":[` + publicJWK + `]}`))
	if err := errors.Join(err1, err2); err != nil || fromPrivate.Thumbprint() != fromSet.Thumbprint() {
		t.Errorf("got %v and %v, %v", fromPrivate, fromSet, err)
	}
	if _, err := Public([]byte(`{"keys":[` + publicJWK + `,` + publicJWK + `]}`)); err == nil {
		t.Error("one of two keys was picked")
	}
}
