package sdjwt_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/mandated-ap2/mandated/sdjwt"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantReason(t *testing.T, name string, err error, want string) {
	t.Helper()
	if fault, ok := errors.AsType[*sdjwt.Error](err); (want == "" && err != nil) || (want != "" && (!ok || fault.Reason != want)) {
		t.Errorf("%s: got %v, want reason %q", name, err, want)
	}
}

func b64(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }

// handmade builds an unsigned SD-JWT from a payload and its disclosures. In
// each, #n stands for the quoted digest of disclosure n, which comes later.
func handmade(texts ...string) string {
	for n := len(texts) - 1; n >= 0; n-- {
		texts[n] = b64(texts[n])
		for i := range n {
			texts[i] = strings.ReplaceAll(texts[i], fmt.Sprint("#", n), `"`+sdjwt.SHA256.Sum(texts[n])+`"`)
		}
	}
	texts[0] = b64(`{"alg":"ES256"}`) + "." + texts[0] + ".AAAA"
	return strings.Join(texts, "~") + "~"
}

func nested(n int, inner string) string {
	return strings.Repeat("[", n) + inner + strings.Repeat("]", n)
}

func TestDisclosuresArePutInPlace(t *testing.T) {
	for _, c := range []struct{ token, claims, withheld string }{
		{handmade(`{ "a" : 60.0, "b": [1E2, -0, "\u00e9", {}], "_sd_alg": "sha-256" }`), `{"a":60.0,"b":[1E2,-0,"\u00e9",{}]}`, `[]`},
		{handmade(`{"_sd":[#1,"x"],"b":2}`, `["s", "a", 1.50]`), `{"a":1.50,"b":2}`, `[""]`},
		{handmade(`{"\u005fsd":[#1]}`, `["s","",{"_sd":["x"]}]`), `{"":{}}`, `["/"]`},
		{handmade(`{"l":[{"...":"x"},{ "..." : #1 },"y"]}`, `["s",{"_sd":[#2,"z"]}]`, `["s","n",null]`), `{"l":[{"n":null},"y"]}`, `["/l/0" "/l"]`},
		{handmade(`{"a/b":{"_sd":[]},"c":{"delegate_payload":["x"]}}`), `{"a/b":{},"c":{"delegate_payload":["x"]}}`, `[]`},
	} {
		claims := must(sdjwt.Parse(c.token)).Claims()
		if withheld := fmt.Sprintf("%q", claims.Withheld); string(claims.JSON) != c.claims || withheld != c.withheld {
			t.Errorf("got %s withholding %s, want %s withholding %s", claims.JSON, withheld, c.claims, c.withheld)
		}
	}
}

func TestDelegatePayloadSpellings(t *testing.T) {
	const content = `{"max":60.0,"list":[{"...":"w"}]}`
	for _, token := range []string{
		handmade(`{"delegate_payload":["x",{"...":"y"},` + content + `]}`),
		handmade(`{"delegate_payload":["x",{"...":"y"},{"...":#1},"z"]}`, `["s",`+content+`]`),
		handmade(`{"delegate_payload":["x",{"...":"y"},#1],"other":[{"max":1}]}`, `["s",`+content+`]`),
	} {
		s := must(sdjwt.Parse(token))
		payload, ok := s.Payload()
		got := fmt.Sprintf("%v %d %s %s %s", ok, s.Position(), payload.JSON, payload.Members.Get("max"), payload.Withheld)
		if want := `true 2 {"max":60.0,"list":[]} 60.0 [/list]`; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	member, element := `["s","a",1]`, `["s",1]`
	for want, cases := range map[string]map[string]string{
		"": {"32 deep when assembled": handmade(`{"a":`+nested(16, `{"...":#1}`)+`}`, `["s",`+nested(15, "")+`]`)},
		sdjwt.BadDisclosure: {
			"unreferenced":            handmade(`{}`, member),
			"under a withheld parent": handmade(`{"_sd":["x"]}`, member),
			"repeated disclosure":     handmade(`{"_sd":[#1]}`, member, member),
			"repeated digest":         handmade(`{"x":{"_sd":[#1]},"y":{"_sd":[#1]}}`, member),
			"repeated decoy":          handmade(`{"_sd":["x",#1]}`, `["s","a",[{"...":"x"}]]`),
			"member in an array":      handmade(`{"l":[{"...":#1}]}`, member),
			"element in an object":    handmade(`{"_sd":[#1]}`, `["s","a"]`),
			"no value":                handmade(`{"l":[{"...":#1}]}`, `["s"]`),
			"four elements":           handmade(`{"_sd":[#1]}`, `["s","a",1,2]`),
			"numeric name":            handmade(`{"_sd":[#1]}`, `["s",1,1]`),
			"numeric salt":            handmade(`{"_sd":[#1]}`, `[1,"a",1]`),
			"no array":                handmade(`{"_sd":[#1]}`, `{}`),
			"named _sd":               handmade(`{"_sd":[#1]}`, `["s","_sd",[]]`),
			"named ...":               handmade(`{"_sd":[#1]}`, `["s","...",1]`),
			"named _sd_alg":           handmade(`{"_sd":[#1]}`, `["s","_sd_alg","sha-512"]`),
			"collides with a later":   handmade(`{"_sd":[#1],"\u0061":2}`, member),
			"collides with another":   handmade(`{"_sd":[#1,#2]}`, member, `["t","a",2]`),
			"_sd is a string":         handmade(`{"_sd":"x"}`),
			"_sd is null":             handmade(`{"_sd":null}`),
			"number in _sd":           handmade(`{"_sd":[1]}`),
			"crowded placeholder":     handmade(`{"l":[{"...":#1,"b":1}]}`, element),
			"placeholder as a member": handmade(`{"a":{"...":#1}}`, element),
		},
		sdjwt.Malformed: {
			"no final tilde":    strings.TrimSuffix(handmade(`{}`), "~"),
			"empty disclosure":  handmade(`{}`) + "~",
			"padded disclosure": handmade(`{}`) + "AA==~",
			"repeated name":     handmade(`{"_sd":[#1]}`, `["s","a",{"b":1,"b":2}]`),
			"bad UTF-8":         handmade(`{"_sd":[#1]}`, "[\"s\",\"a\",\"\xff\"]"),
			"trailing text":     handmade(`{"_sd":[#1]}`, member+"1"),
			"cut short":         handmade(`{"_sd":[#1]}`, `["s","a",[{`),
		},
		sdjwt.UnsupportedAlgorithm: {"sha-1": handmade(`{"_sd_alg":"sha-1"}`), "a number": handmade(`{"_sd_alg":256}`)},
		sdjwt.TooLarge: {
			"33 deep when assembled": handmade(`{"a":`+nested(16, `{"...":#1}`)+`}`, `["s",`+nested(16, "")+`]`),
			"a deep disclosure":      handmade(`{"_sd":[#1]}`, `["s","a",`+nested(20000, "")+`]`),
			"4097 disclosures":       handmade(`{}`) + strings.Repeat("AA~", 4097),
		},
	} {
		for name, token := range cases {
			_, err := sdjwt.Parse(token)
			wantReason(t, name, err, want)
		}
	}
}
