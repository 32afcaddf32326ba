package sdjwt_test

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/sdjwt"
)

type members = sdjwt.Members

var (
	issuer, user, agent = newKey(), newKey(), newKey()
	occasion            = sdjwt.Binding{IssuedAt: time.Unix(1800000000, 0), Audience: "verifier", Nonce: "n"}
	closed              = members{"amount": 1}
)

func newKey() *sdjwt.PrivateKey { return must(sdjwt.GenerateKey(sdjwt.ES256, "")) }

func trusting(key *sdjwt.PublicKey) sdjwt.TrustFunc {
	return func(root *sdjwt.SDJWT) error { return root.JWT().Verify(key) }
}

func heldBy(key *sdjwt.PrivateKey) members { return members{"cnf": members{"jwk": key.Public()}} }

func root(payload any) string { return must(sdjwt.IssueRoot(issuer, payload, sdjwt.Options{})) }

func hop(chain string, key *sdjwt.PrivateKey, payload any) string {
	return hopWith(chain, key, payload, sdjwt.Options{})
}

func hopWith(chain string, key *sdjwt.PrivateKey, payload any, options sdjwt.Options) string {
	return must(sdjwt.Delegate(chain, key, payload, occasion, options))
}

func TestVerify(t *testing.T) {
	open, credential := root(heldBy(agent)), must(sdjwt.Issue(issuer, heldBy(user), sdjwt.Options{}))
	closing := func(claims members) string { return hopWith(open, agent, closed, sdjwt.Options{Claims: claims}) }
	bind := func(chain string, key *sdjwt.PrivateKey) string { return must(sdjwt.BindKey(chain, key, occasion)) }
	bound, byJWT := hop(open, agent, heldBy(agent)), sdjwt.Binding{IssuedAt: occasion.IssuedAt, JWTOnly: true}
	boundHash := must(sdjwt.Parse(must(sdjwt.Split(bound)).Last())).SDHash()
	seven := open
	for range 7 {
		seven = hop(seven, agent, heldBy(agent))
	}
	for want, cases := range map[string]map[string]string{
		"": {
			"lone root":                root(closed),
			"lone root with a cnf":     open,
			"white space":              " " + closing(nil) + "\r\n",
			"issuer_jwt_hash":          must(sdjwt.Delegate(open, agent, closed, byJWT, sdjwt.Options{})),
			"kb-sd-jwt":                hopWith(open, agent, closed, sdjwt.Options{Type: "kb-sd-jwt"}),
			"mixed hashes":             hopWith(must(sdjwt.IssueRoot(issuer, heldBy(agent), sdjwt.Options{Hash: sdjwt.SHA512})), agent, closed, sdjwt.Options{Hash: sdjwt.SHA384}),
			"KB-JWT":                   bind(bound, agent),
			"credential and KB-JWT":    bind(credential, user),
			"credential, open, closed": hop(hop(credential, user, heldBy(agent)), agent, closed),
			"user's hop without +kb":   hopWith(credential, user, heldBy(agent), sdjwt.Options{Type: "kb+sd-jwt"}),
			"eight hops":               hop(seven, agent, closed),
		},
		sdjwt.BadSignature: {
			"root":                    must(sdjwt.IssueRoot(agent, closed, sdjwt.Options{})),
			"hop":                     hop(open, user, closed),
			"KB-JWT":                  bind(bound, user),
			"KB-JWT after user's hop": bind(hop(credential, user, heldBy(agent)), user),
			"top-level cnf":           hop(must(sdjwt.IssueRoot(issuer, heldBy(agent), sdjwt.Options{Claims: heldBy(user)})), user, closed),
		},
		sdjwt.BrokenChain: {
			"hop of another root":     root(heldBy(agent)) + strings.TrimPrefix(closing(nil), open),
			"no binding":              closing(members{"sd_hash": nil}),
			"both bindings":           closing(members{"issuer_jwt_hash": "x"}),
			"wrong issuer_jwt_hash":   closing(members{"sd_hash": nil, "issuer_jwt_hash": "x"}),
			"no iat":                  closing(members{"iat": nil}),
			"no payload":              closing(members{"delegate_payload": nil}),
			"payload withheld":        closing(members{"delegate_payload": []any{sdjwt.Withhold(closed)}}),
			"two payloads":            closing(members{"delegate_payload": []any{closed, sdjwt.Disclose(closed)}}),
			"payload in no array":     closing(members{"delegate_payload": members{"a": closed}}),
			"typ JWT":                 hopWith(open, agent, closed, sdjwt.Options{Type: "JWT"}),
			"+kb with no cnf":         hopWith(open, agent, closed, sdjwt.Options{Type: "kb+sd-jwt+kb"}),
			"cnf with no +kb":         bind(hopWith(open, agent, heldBy(agent), sdjwt.Options{Type: "kb+sd-jwt"}), agent),
			"cnf with no KB-JWT":      bound,
			"cnf with no jwk":         root(members{"cnf": members{"kid": "k"}}),
			"KB-JWT with no cnf":      bind(closing(nil), agent),
			"KB-JWT of another hop":   hop(open, agent, heldBy(agent)) + strings.TrimPrefix(bind(bound, agent), bound),
			"KB-JWT with typ JWT":     bound + must(agent.Sign("JWT", members{"iat": 1, "sd_hash": boundHash})),
			"hop after a closed root": hop(must(sdjwt.IssueRoot(issuer, closed, sdjwt.Options{Claims: heldBy(agent)})), agent, closed),
		},
		sdjwt.Malformed: {"no tilde": "hello", "a spare tilde": open + "~", "three tildes": open + "~~" + open, "tildes": "~~~~", "bad KB-JWT": bound + "x"},
		sdjwt.TooLarge: {
			"nine hops":                strings.Repeat("x~~", 9) + "x~",
			"disclosures across links": "x~" + strings.Repeat("d~", 2048) + "~x~" + strings.Repeat("d~", 2049),
		},
	} {
		for name, token := range cases {
			_, err := sdjwt.Verify(token, trusting(issuer.Public()))
			wantReason(t, name, err, want)
		}
	}
}

func TestAKeptLinkVerifiesManyHops(t *testing.T) {
	open := root(heldBy(agent))
	kept := must(sdjwt.VerifyRoot(must(sdjwt.Parse(open)), trusting(issuer.Public())))
	for key, want := range map[*sdjwt.PrivateKey]string{agent: "", user: sdjwt.BadSignature} {
		parts := must(sdjwt.Split(hop(open, key, closed)))
		if parts.Prefix(1) != open || parts.Prefix(2) != parts.Token || parts.Prefix(0) != "" {
			t.Errorf("wrong prefixes of %s", parts.Token)
		}
		_, err := kept.VerifyHop(must(parts.Parse(1))[0])
		wantReason(t, key.ID(), err, want)
	}
}

func TestIDFollowsSignedContent(t *testing.T) {
	first := members{"list": []any{sdjwt.Disclose(members{"secret": sdjwt.Disclose(1)})}}
	both := must(sdjwt.Issue(issuer, members{"delegate_payload": []any{sdjwt.Disclose(first), sdjwt.Disclose(closed)}}, sdjwt.Options{}))
	hiding := func(chain, path string) string {
		return must(sdjwt.Present(chain, func(d sdjwt.Disclosure) bool { return d.Path.String() != path }))
	}
	id := func(token string) string { return must(sdjwt.Parse(token)).ID() }
	one, other := hiding(both, "/delegate_payload/1"), hiding(both, "/delegate_payload/0")
	fewer := hiding(one, "/delegate_payload/0/list/0")
	jwt := must(sdjwt.Parse(one)).JWT()
	resigned := strings.Replace(one, jwt.String(), jwt.SigningInput()+".AAAA", 1)
	if fewer == one || id(fewer) != id(one) || id(resigned) != id(one) || id(other) == id(one) || len(id(one)) != 32 {
		t.Errorf("ids: %s; with fewer disclosures %s; with another signature %s; at another position %s", id(one), id(fewer), id(resigned), id(other))
	}
}

func BenchmarkChain(b *testing.B) {
	payee := members{"id": "grocer-a", "name": "Grocer A", "website": "https://a.example"}
	open := heldBy(agent)
	open["vct"], open["iat"], open["exp"], open["constraints"] = "mandate.payment.open.1", 1800000000, 1900000000, []members{
		{"type": "payment.amount_range", "currency": "EUR", "max": 5000},
		{"type": "payment.budget", "currency": "EUR", "max": 6000},
		{"type": "payment.allowed_payees", "allowed": []any{sdjwt.Disclose(payee), sdjwt.Disclose(payee)}},
	}
	token := hop(root(open), agent, members{
		"vct": "mandate.payment.1", "transaction_id": sdjwt.SHA256.Sum(""), "payee": payee,
		"payment_amount": members{"amount": 1000, "currency": "EUR"}, "payment_instrument": members{"id": "card-1", "type": "card"},
	})
	links := must(must(sdjwt.Split(token)).Parse(0))
	for _, c := range []struct {
		name string
		run  func() error
	}{
		{"parse", func() error { _, err := must(sdjwt.Split(token)).Parse(0); return err }},
		{"verify", func() error { _, err := sdjwt.Verify(token, trusting(issuer.Public())); return err }},
		{"signatures", func() error {
			return cmp.Or(links[0].JWT().Verify(issuer.Public()), links[1].JWT().Verify(agent.Public()))
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				must(0, c.run())
			}
		})
	}
}
