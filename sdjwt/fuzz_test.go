package sdjwt_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/mandated-ap2/mandated/sdjwt"
)

func isRefused(t *testing.T, err error) bool {
	t.Helper()
	if _, typed := errors.AsType[*sdjwt.Error](err); err != nil && !typed {
		t.Fatalf("an error with no reason: %v", err)
	}
	return err != nil
}

// FuzzDisclosures compares the one-pass assembler with a plain reading of RFC 9901, section 7.1.
func FuzzDisclosures(f *testing.F) {
	f.Add(`{"_sd":[#1],"delegate_payload":[#2]}`, `["s","a",[{"...":"x"}]]`, `["s",{"b":1}]`)
	f.Add(`{"l":[{"...":#1}],"_sd_alg":"sha-256"}`, `["s",{"_sd":[#2]}]`, `["s","n",{}]`)
	f.Add(`{"_sd":[#1,"y"],"\u0061":null}`, `["s","delegate_payload",[#2,"z"]]`, `["s",{"_sd_alg":[true]}]`)
	f.Fuzz(func(t *testing.T, payload, first, second string) {
		token := handmade(payload, first, second)
		s, err := sdjwt.Parse(token)
		if isRefused(t, err) {
			return
		}
		if !s.Claims().JSON.IsValid() {
			t.Fatalf("invalid claims: %s", s.Claims().JSON)
		}
		var signed, got map[string]any
		if json.Unmarshal(s.JWT().Payload, &signed) != nil || json.Unmarshal(s.Claims().JSON, &got) != nil {
			return // A number is beyond float64.
		}
		m := newModel(t, token)
		if diff := cmp.Diff(m.object(signed, true), got); diff != "" || len(m.unused) > 0 {
			t.Fatalf("unreferenced disclosures: %v; claims: %s", m.unused, diff)
		}
	})
}

// model puts disclosures in place in decoded JSON, and fails the test at anything that had to be refused.
type model struct {
	t      *testing.T
	unused map[string][]any
	seen   map[string]bool
}

func newModel(t *testing.T, token string) *model {
	m := &model{t: t, unused: map[string][]any{}, seen: map[string]bool{}}
	for _, encoded := range strings.Split(token, "~")[1:3] {
		var disclosure []any
		if err := json.Unmarshal(must(base64.RawURLEncoding.DecodeString(encoded)), &disclosure); err != nil {
			t.Fatalf("accepted a disclosure that is no array: %v", err)
		}
		m.unused[sdjwt.SHA256.Sum(encoded)] = disclosure
	}
	return m
}

func (m *model) take(value any, arity int) []any {
	digest, isText := value.(string)
	disclosure, shown := m.unused[digest]
	if !isText || m.seen[digest] || (shown && len(disclosure) != arity) {
		m.t.Fatalf("accepted the digest %v of %v", value, disclosure)
	}
	m.seen[digest] = true
	delete(m.unused, digest)
	return disclosure
}

func (m *model) object(in map[string]any, top bool) map[string]any {
	out := map[string]any{}
	add := func(name string, value any) {
		if _, taken := out[name]; taken || name == "..." || name == "_sd" {
			m.t.Fatalf("accepted the name %q", name)
		}
		out[name] = m.value(value, top && name == "delegate_payload")
	}
	for name, value := range in {
		if name != "_sd" && (!top || name != "_sd_alg") {
			add(name, value)
		}
	}
	digests, _ := in["_sd"].([]any)
	for _, digest := range digests {
		if disclosure := m.take(digest, 3); disclosure != nil {
			add(disclosure[1].(string), disclosure[2])
		}
	}
	return out
}

func (m *model) array(in []any, bareDigests bool) []any {
	out := []any{}
	for _, element := range in {
		wrapper, _ := element.(map[string]any)
		digest, hidden := wrapper["..."]
		if _, isText := element.(string); isText && bareDigests {
			digest, hidden = element, true
		}
		if !hidden {
			out = append(out, m.value(element, false))
		} else if disclosure := m.take(digest, 2); disclosure != nil {
			out = append(out, m.value(disclosure[1], false))
		}
	}
	return out
}

func (m *model) value(in any, bareDigests bool) any {
	switch in := in.(type) {
	case map[string]any:
		return m.object(in, false)
	case []any:
		return m.array(in, bareDigests)
	default:
		return in
	}
}

// FuzzChain checks that splitting loses nothing, and that only signed content verifies. The key
// is fixed and its signatures are deterministic, because each fuzzing process mints the chain anew.
func FuzzChain(f *testing.F) {
	key := new(sdjwt.PrivateKey)
	if err := json.Unmarshal(fixedKey(), key); err != nil {
		f.Fatal(err)
	}
	holder := sdjwt.Members{"cnf": sdjwt.Members{"jwk": key.Public()}}
	root := must(sdjwt.Issue(key, holder, sdjwt.Options{}))
	hop := must(key.Sign("kb+sd-jwt+kb", sdjwt.Members{"iat": 1, "sd_hash": sdjwt.SHA256.Sum(root), "delegate_payload": []any{holder}})) + "~"
	binding := must(key.Sign("kb+jwt", sdjwt.Members{"iat": 1, "sd_hash": sdjwt.SHA256.Sum(hop)}))
	// The issuer is its own holder here, so its hop is also a root.
	signed := []string{root, root + "~" + hop, root + "~" + hop + binding, hop, hop + binding}
	for _, seed := range append(signed, "a~~~b~", " ~\n") {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, token string) {
		trimmed := strings.Trim(token, " \t\r\n")
		parts, err := sdjwt.Split(token)
		if !isRefused(t, err) && (strings.Join(parts.Links, "~")+parts.KeyBinding != trimmed || len(parts.Links) > sdjwt.MaxHops+1) {
			t.Fatalf("%q is split into %q and %q", token, parts.Links, parts.KeyBinding)
		}
		_, err = sdjwt.Verify(token, func(root *sdjwt.SDJWT) error { return root.JWT().Verify(key.Public()) })
		if isRefused(t, err) == slices.Contains(signed, trimmed) {
			t.Fatalf("%q: got %v", token, err)
		}
	})
}

func fixedKey() []byte {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	return fmt.Appendf(nil, `{"kty":"OKP","crv":"Ed25519","d":%q,"x":%q}`, b64(string(key.Seed())), b64(string(key[ed25519.SeedSize:])))
}
