package mandate

import (
	"errors"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/sdjwt"
)

func TestPartyValidate(t *testing.T) {
	const keys = `"jwks_uri":"https://keys.example"`
	for party, complaint := range map[string]string{
		`"role":"issuer","decoys":true,"budget_units":"major",` + keys:                                 "",
		`"role":"processor","payees":["*"],"redeems":true,` + keys:                                     "",
		`"role":"issuer","jwks_uri":"http://[::1]:8080/keys"`:                                          "",
		`"role":"issuer","payees":[],"x509_roots":[],"jwks":null,"website":"","redeems":false,` + keys: "",

		`"role":"bank",` + keys:                                       "role",
		`"role":"issuer","jwks":{"keys":[]}`:                          "needs keys",
		`"role":"issuer","jwks_uri":"http://keys.example"`:            "https",
		`"role":"issuer","jwks_uri":"https://me:secret@keys.example"`: "password",
		`"role":"issuer","x509_roots":["root"]`:                       "PEM",
		`"role":"issuer","budget_units":"cents",` + keys:              "major or minor",
		`"role":"issuer","payees":["a"],` + keys:                      "payees",
		`"role":"issuer","redeems":true,` + keys:                      "redeems",
		`"role":"issuer","website":"https://a.example",` + keys:       "website",
		`"role":"merchant",` + keys:                                   "needs payees",
		`"role":"merchant","payees":[""],` + keys:                     "empty",
		`"role":"merchant","payees":["a"],"decoys":true,` + keys:      "decoys",
	} {
		var p Party
		if err := json.Unmarshal([]byte("{"+party+"}"), &p); err != nil {
			t.Fatal(err)
		}
		if err := p.Validate(); (err == nil) != (complaint == "") || (err != nil && !strings.Contains(err.Error(), complaint)) {
			t.Errorf("%s: got %v, want %q", party, err, complaint)
		}
	}
}

func TestSigners(t *testing.T) {
	named := func(kid string) *sdjwt.PrivateKey { return must(sdjwt.GenerateKey(sdjwt.ES256, kid)) }
	shared, namesake, bare := named("k1"), named("k1"), named("k2")
	var unnamed sdjwt.PublicKey
	if err := json.Unmarshal(must(sdjwt.Amend(bare.Public(), members{"kid": nil})), &unnamed); err != nil {
		t.Fatal(err)
	}
	trust := must(NewTrust(map[string]Party{
		"a": {Role: Issuer, JWKS: keysOf(namesake)},
		"b": {Role: Issuer, JWKS: keysOf(shared), Iss: "https://b.example"},
		"c": {Role: Issuer, JWKS: keysOf(shared)},
		"d": {Role: Issuer, JWKS: &sdjwt.KeySet{Keys: []*sdjwt.PublicKey{&unnamed}}, Iss: "https://d.example"},
	}))
	for name, tc := range map[string]struct {
		role           Role
		key            *sdjwt.PrivateKey
		kid, iss, want string
	}{
		"one key, two parties":   {Issuer, shared, "k1", "", "bc"},
		"one kid, two keys":      {Issuer, namesake, "k1", "", "a"},
		"no kid":                 {Issuer, shared, "", "", "bc"},
		"an iss that rules out":  {Issuer, shared, "k1", "https://c.example", "c"},
		"a key with no kid":      {Issuer, bare, "k2", "", "d"},
		"another iss":            {Issuer, bare, "k2", "https://c.example", "untrusted_issuer"},
		"an unknown kid":         {Issuer, shared, "k9", "", "untrusted_issuer"},
		"another role":           {Processor, shared, "k1", "", "untrusted_issuer"},
		"a stranger with an id ": {Issuer, newKey(), "k1", "", "bad_signature"},
	} {
		jwt := must(sdjwt.ParseJWT(must(tc.key.SignWithHeader(sdjwt.Header{KeyID: tc.kid}, members{}))))
		signers, err := trust.Signers(tc.role, jwt, tc.iss, noon)
		var got string
		for _, signer := range signers {
			got += signer.Party
		}
		if refusal, ok := errors.AsType[*Refusal](err); ok {
			got = string(refusal.Reason)
			if want := (KeyQuery{tc.role, tc.kid, tc.iss}); refusal.Unmatched == nil || *refusal.Unmatched != want {
				t.Errorf("%s: the unmatched key is %+v", name, refusal.Unmatched)
			}
		}
		if got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}

func TestOnlyARootsRefusalNamesAKeyToLookFor(t *testing.T) {
	c := newCast()
	forged := hop(c.open(upTo50), newKey(), closedClaims(nil), nil)
	if _, err := c.assess(forged); refusalOf(err).Unmatched != nil {
		t.Errorf("no enrolled key can cure %v", err)
	}
	enrolled := c.issuer.ID()
	for _, want := range []struct {
		reason Reason
		alg    sdjwt.Algorithm
		kid    string
	}{{UntrustedIssuer, sdjwt.ES256, "next"}, {BadSignature, sdjwt.ES256, enrolled}, {UnsupportedAlgorithm, sdjwt.EdDSA, enrolled}} {
		c.issuer = must(sdjwt.GenerateKey(want.alg, want.kid))
		_, err := c.assess(c.direct(nil))
		if got := refusalOf(err); got.Reason != want.reason || got.Unmatched == nil || *got.Unmatched != (KeyQuery{Role: Issuer, KeyID: want.kid}) {
			t.Errorf("want %+v, got %v with %+v", want, got, got.Unmatched)
		}
	}
}

func TestEveryAlgorithmServesRootAndAgent(t *testing.T) {
	var scenarios []scenario
	for _, alg := range []sdjwt.Algorithm{sdjwt.ES256, sdjwt.ES384, sdjwt.ES512, sdjwt.EdDSA, sdjwt.PS256, sdjwt.RS256} {
		key := must(sdjwt.GenerateKey(alg, ""))
		scenarios = append(scenarios, scenario{string(alg) + " root", "", func(c *cast) string {
			c.issuer = key
			return paying(nil, upTo50)(c.setIssuer(Party{}))
		}}, scenario{string(alg) + " agent", "", func(c *cast) string {
			c.agent = key
			return paying(nil, upTo50)(c)
		}})
	}
	play(t, scenarios)
}

func TestPayeesOfParties(t *testing.T) {
	keys := keysOf(newKey())
	parties := map[string]Party{
		"careful": {Role: Processor, JWKS: keys, Payees: []string{AllPayees}, Redeems: true},
		"hasty":   {Role: Processor, JWKS: keys, Payees: []string{"a"}},
		"shop":    {Role: MerchantRole, JWKS: keys, Payees: []string{"b"}},
	}
	trust := must(NewTrust(parties))
	if !trust.Lists("careful", "z") || !trust.Lists("hasty", "a") || trust.Lists("hasty", "b") || trust.Lists("nobody", "a") {
		t.Error("Lists disagrees with the parties' payees")
	}
	if trust.AllRedeem("a") || !trust.AllRedeem("b") {
		t.Error("only payee a has a processor that does not redeem")
	}
	parties["hasty"] = Party{Role: Processor, JWKS: keys, Payees: []string{AllPayees}}
	if must(NewTrust(parties)).AllRedeem("b") {
		t.Error("a processor of all payees does not redeem")
	}
}
