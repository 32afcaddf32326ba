package jose_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/internal/jose"
)

func isRefused(t *testing.T, err error) bool {
	t.Helper()
	if _, typed := errors.AsType[*jose.Error](err); err != nil && !typed {
		t.Fatalf("an error with no reason: %v", err)
	}
	return err != nil
}

// FuzzJWT holds the parser to one spelling, and to what a general JSON decoder reads.
func FuzzJWT(f *testing.F) {
	key := must(jose.GenerateKey(jose.EdDSA, "k"))
	f.Add(`{"alg":"EdDSA","kid":"k","typ":null,"x5c":["AA=="]}`, `{"a":[1,{"b":null}],"\u0063":"\ud83d\ude00"}`, strings.Repeat("A", 86))
	f.Add(`{"alg":"none","crit":[]}`, ` {"a":1,"a":2} `, "AB\n")
	f.Fuzz(func(t *testing.T, header, payload, signature string) {
		jwt, err := jose.ParseJWT(b64(header) + "." + b64(payload) + "." + signature)
		if isRefused(t, err) {
			return
		}
		var head, claims map[string]jsontext.Value
		if err := errors.Join(json.Unmarshal([]byte(header), &head), json.Unmarshal([]byte(payload), &claims)); err != nil || claims == nil {
			t.Fatalf("accepted what is no pair of JSON objects: %v", err)
		}
		var alg jose.Algorithm
		if json.Unmarshal(head["alg"], &alg) != nil || alg != jwt.Header.Algorithm || head["crit"] != nil {
			t.Fatalf("the header %s is read as %+v", header, jwt.Header)
		}
		wantMembers(t, jwt.Claims, claims)
		if jose.Encode(must(jose.Decode(signature))) != signature {
			t.Fatalf("accepted a second spelling of a signature: %q", signature)
		}
		if !isRefused(t, jwt.Verify(key.Public())) {
			t.Fatal("a token that nobody signed verifies")
		}
	})
}

func wantMembers(t *testing.T, got jose.Object, want map[string]jsontext.Value) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d members, want %d", len(got), len(want))
	}
	for _, member := range got {
		if value := want[string(member.Name)]; string(value) != string(member.Value) {
			t.Fatalf("%q is read as %s, want %s", member.Name, member.Value, value)
		}
	}
}

// FuzzJWK checks that an accepted key is public, and keeps its identity when it is stored and read again.
func FuzzJWK(f *testing.F) {
	for _, alg := range []jose.Algorithm{jose.ES256, jose.ES512, jose.EdDSA, jose.RS256} {
		f.Add(must(json.Marshal(must(jose.GenerateKey(alg, "k")).Public())))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		key, err := jose.ParsePublicKey(data)
		if isRefused(t, err) {
			return
		}
		var secret struct {
			D any `json:"d"`
		}
		if err := json.Unmarshal(data, &secret); err != nil || secret.D != nil {
			t.Fatalf("accepted %s (%v)", data, err)
		}
		again, err := jose.ParsePublicKey(must(json.Marshal(key)))
		if err != nil || again.Thumbprint() != key.Thumbprint() || again.ID() != key.ID() {
			t.Fatalf("%s is read back as %+v (%v)", data, again, err)
		}
	})
}
