package jose_test

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/lestrrat-go/jwx/v2/jwk"

	"github.com/mandated-ap2/mandated/internal/jose"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantReason(t *testing.T, name string, err error, want string) {
	t.Helper()
	var got string
	if fault, ok := errors.AsType[*jose.Error](err); ok {
		got = fault.Reason
	}
	if got != want || (want == "" && err != nil) {
		t.Errorf("%s: got %v, want reason %q", name, err, want)
	}
}

func b64(text string) string { return jose.Encode([]byte(text)) }

func TestEachAlgorithmWorksOnlyWithItsOwnKeys(t *testing.T) {
	keys := map[jose.Algorithm]*jose.PrivateKey{}
	for _, alg := range []jose.Algorithm{jose.ES256, jose.ES384, jose.ES512, jose.EdDSA, jose.PS256, jose.RS256} {
		keys[alg] = new(jose.PrivateKey)
		if err := json.Unmarshal(must(json.Marshal(must(jose.GenerateKey(alg, "")))), keys[alg]); err != nil {
			t.Fatalf("%s: %v", alg, err)
		}
	}
	for alg, key := range keys {
		token := must(jose.ParseJWT(must(key.Sign("JWT", struct{}{}))))
		if h := token.Header; h.Algorithm != alg || h.KeyID != key.Public().Thumbprint() {
			t.Errorf("%s: header is %+v", alg, h)
		}
		for other, otherKey := range keys {
			want := jose.UnsupportedAlgorithm
			if other == alg {
				want = ""
			} else if strings.HasSuffix(string(alg), "S256") && alg != jose.ES256 && (other == jose.PS256 || other == jose.RS256) {
				want = jose.BadSignature
			}
			public := must(jose.ParsePublicKey(must(json.Marshal(otherKey.Public()))))
			wantReason(t, fmt.Sprint(alg, " under a key for ", other), token.Verify(public), want)
		}
		independent := must(must(jwk.ParseKey(must(json.Marshal(key.Public())))).Thumbprint(crypto.SHA256))
		if got, want := key.Public().Thumbprint(), jose.Encode(independent); got != want {
			t.Errorf("%s: thumbprint is %s, want %s", alg, got, want)
		}
	}
}

func TestP384DoesNotPassAsES256(t *testing.T) {
	key := must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader))
	input := b64(`{"alg":"ES256"}`) + "." + b64(`{}`)
	digest := sha256.Sum256([]byte(input))
	r, s, err := ecdsa.Sign(rand.Reader, key, digest[:])
	if err != nil {
		t.Fatal(err)
	}
	signature := append(r.FillBytes(make([]byte, 48)), s.FillBytes(make([]byte, 48))...)
	token := must(jose.ParseJWT(input + "." + jose.Encode(signature)))
	wantReason(t, "verify", token.Verify(must(jose.NewPublicKey(key.Public(), ""))), jose.UnsupportedAlgorithm)
}

func TestJWKAlgAndUseRestrictTheKey(t *testing.T) {
	key := must(jose.GenerateKey(jose.ES256, "k"))
	token := must(jose.ParseJWT(must(key.Sign("JWT", struct{}{}))))
	for members, want := range map[string]string{
		`"alg":"ES256","use":"sig"`: "", `"alg":"ES384"`: jose.UnsupportedAlgorithm, `"use":"enc"`: jose.UnsupportedAlgorithm,
	} {
		text := strings.Replace(string(must(json.Marshal(key.Public()))), "{", "{"+members+",", 1)
		wantReason(t, members, token.Verify(must(jose.ParsePublicKey([]byte(text)))), want)
	}
}

func TestParseJWT(t *testing.T) {
	header := func(text string) string { return b64(text) + ".e30.AAAA" }
	payload := func(text string) string { return b64(`{"alg":"ES256"}`) + "." + b64(text) + ".AAAA" }
	nested := func(n int) string { return strings.Repeat(`{"a":`, n) + "1" + strings.Repeat("}", n) }
	good := payload(`{}`)
	for want, tokens := range map[string][]string{
		"": {good, payload(nested(32)), payload(`{"a":"` + strings.Repeat("[", 99) + `"} `), header(`{"alg":"ES256","kid":null,"jwk":{}}`)},
		jose.Malformed: {
			"", "a.b", good + ".AA", good + "AA==", good + "AB", good + "\nAAAA", good + "\rAAAA", good + "+/AA", " " + good,
			payload(``), payload(`[]`), payload(`{}{}`), payload(`{"a":1,}`), payload(`{"a":1`), payload("{\"a\":\"\xff\"}"),
			payload(`{"a":1,"\u0061":2}`), payload(`{"a":{"b":1,"b":2}}`), payload(`{"a":"\ud800"}`),
			header(`{"alg":"none","alg":"ES256"}`), header(`{"alg":"ES256","kid":7}`), header(`{"alg":"ES256","x5c":"a"}`),
		},
		jose.UnsupportedAlgorithm: {
			header(`{"alg":"none"}`), header(`{"alg":"HS256"}`), header(`{"ALG":"ES256"}`), header(`{"alg":"es256"}`), header(`{"alg":"ES256","crit":[]}`),
		},
		jose.TooLarge: {payload(nested(33)), payload(nested(20000)), header(nested(33))},
	} {
		for _, token := range tokens {
			_, err := jose.ParseJWT(token)
			wantReason(t, fmt.Sprintf("%.80q", token), err, want)
		}
	}
}

func TestUnsafePublicKeys(t *testing.T) {
	rsa := func(size int, e string) string {
		return fmt.Sprintf(`{"kty":"RSA","n":%q,"e":%q}`, jose.Encode(bytes.Repeat([]byte{0xff}, size)), e)
	}
	ed25519 := func(point string) string {
		x := append(must(hex.DecodeString(point)), make([]byte, 32-len(point)/2)...)
		return fmt.Sprintf(`{"kty":"OKP","crv":"Ed25519","x":%q}`, jose.Encode(x))
	}
	ones := jose.Encode(bytes.Repeat([]byte{1}, 32))
	for want, keys := range map[string][]string{
		"": {rsa(256, "AQAB"), rsa(1024, "AQAB")},
		jose.Malformed: {
			string(must(json.Marshal(must(jose.GenerateKey(jose.ES256, ""))))), rsa(256, "AQ"), `{"kty":1}`, `[]`,
			fmt.Sprintf(`{"kty":"EC","crv":"P-256","x":%q,"y":%q}`, ones, ones), `{"kty":"OKP","crv":"Ed25519","x":"AA"}`,
		},
		jose.UnsupportedAlgorithm: {
			`{"kty":"oct","k":"AAAA"}`, `{"kty":"EC","crv":"secp256k1"}`, rsa(255, "AQAB"), rsa(1025, "AQAB"), ed25519("00"), ed25519("01"),
			ed25519("26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05"),
		},
	} {
		for _, key := range keys {
			wantReason(t, fmt.Sprintf("%.60s", key), json.Unmarshal([]byte(key), new(jose.PublicKey)), want)
		}
	}
}

func TestPrivateKeyMustBeWhole(t *testing.T) {
	key, other := must(jose.GenerateKey(jose.ES256, "k")), must(jose.GenerateKey(jose.ES256, "k"))
	secret := func(k *jose.PrivateKey) string { return must(jose.ParseObject(must(json.Marshal(k)))).Text("d") }
	text := string(must(json.Marshal(key)))
	for name, damaged := range map[string]string{
		"public only": string(must(json.Marshal(key.Public()))),
		"another d":   strings.Replace(text, secret(key), secret(other), 1),
		"another alg": strings.Replace(text, "ES256", "ES384", 1),
	} {
		wantReason(t, name, json.Unmarshal([]byte(damaged), new(jose.PrivateKey)), jose.Malformed)
	}
	if got := fmt.Sprintf("%+v", key); got != "ES256 private key k" {
		t.Errorf("a private key prints as %q", got)
	}
}

func BenchmarkParsePublicKey(b *testing.B) {
	data := must(json.Marshal(must(jose.GenerateKey(jose.ES256, "")).Public()))
	b.Run("jose", func(b *testing.B) {
		for b.Loop() {
			must(jose.ParsePublicKey(data))
		}
	})
	b.Run("jwx", func(b *testing.B) {
		for b.Loop() {
			must(jwk.PublicRawKeyOf(must(jwk.ParseKey(data))))
		}
	})
}
