package mandate

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mandated-ap2/mandated/sdjwt"
)

func (c *cast) subdelegate(open string, times int) string {
	for range times {
		open = hop(open, c.agent, c.openClaims(nil), nil)
	}
	return open
}

func keyBound(binding sdjwt.Binding) func(*cast) string {
	return func(c *cast) string {
		return must(sdjwt.BindKey(closing(members{"aud": nil}, members{"cnf": cnf(c.user)})(c), c.user, binding))
	}
}

func TestShapes(t *testing.T) {
	play(t, []scenario{
		{"user present", "", func(c *cast) string { return c.direct(nil) }},
		{"user away", "", paying(nil, upTo50)},
		{"credential and closed", "", func(c *cast) string { return hop(c.credential(nil), c.user, closedClaims(nil), nil) }},
		{"credential, open and closed", "", func(c *cast) string {
			return c.close(hop(c.credential(nil), c.user, c.openClaims(nil, upTo50), nil), nil)
		}},
		{"eight hops", "", func(c *cast) string { return c.close(c.subdelegate(c.open(upTo50), 7), nil) }},
		{"a trailing KB-JWT", "", keyBound(toUs)},
		{"surrounding white space", "", func(c *cast) string { return " " + c.direct(nil) + "\r\n" }},

		{"nine hops", TooLarge, func(c *cast) string { return c.close(c.subdelegate(c.open(upTo50), 8), nil) }},
		{"nothing", Malformed, func(*cast) string { return "" }},
		{"a stranger's hop", BadSignature, func(c *cast) string { return hop(c.open(upTo50), newKey(), closedClaims(nil), nil) }},
		{"a stranger's root", UntrustedIssuer, func(*cast) string { return newCast().direct(nil) }},
		{"a hop bound to something else", BrokenChain, closing(members{"sd_hash": "other"}, nil)},
		{"a cnf and no KB-JWT", BrokenChain, closing(nil, members{"cnf": cnf(newKey())})},
		{"an open mandate alone", WrongType, func(c *cast) string { return c.open(upTo50) }},
		{"a credential alone", WrongType, func(c *cast) string { return c.credential(nil) }},
		{"a later version", WrongType, closing(nil, members{"vct": "mandate.payment.2"})},
		{"another family above", WrongType, opening(members{"vct": "mandate.checkout.open.1"}, nil)},
		{"a closed mandate delegated", WrongType, func(c *cast) string { return c.close(c.direct(members{"cnf": cnf(c.agent)}), nil) }},
		{"an open mandate posing as a credential", WrongType, func(c *cast) string {
			return c.close(must(sdjwt.Issue(c.issuer, c.openClaims(nil, upTo50), sdjwt.Options{})), nil)
		}},
	})
}

func TestTimes(t *testing.T) {
	const past = Leeway + time.Second
	play(t, []scenario{
		{"exp within the leeway", "", opening(members{"exp": at(-Leeway)}, nil)},
		{"exp past the leeway", Expired, opening(members{"exp": at(-past)}, nil)},
		{"exp of zero", Expired, opening(members{"exp": 0}, nil)},
		{"exp at Go's zero time", Expired, opening(members{"exp": time.Time{}.Unix()}, nil)},
		{"exp beyond any calendar", "", opening(members{"exp": raw("1e999")}, nil)},
		{"exp as text", InvalidContent, opening(members{"exp": "tomorrow"}, nil)},
		{"exp of the closed mandate", Expired, closing(nil, members{"exp": at(-past)})},
		{"exp of a hop", Expired, closing(members{"exp": at(-past)}, nil)},
		{"exp of a credential", Expired, func(c *cast) string {
			return hop(c.credential(members{"exp": at(-past)}), c.user, closedClaims(nil), nil)
		}},
		{"nbf within the leeway", "", opening(members{"nbf": at(Leeway)}, nil)},
		{"nbf past the leeway", NotYetValid, opening(members{"nbf": at(past)}, nil)},
		{"iat ahead", NotYetValid, closing(members{"iat": at(past)}, nil)},
		{"iat of a KB-JWT ahead", NotYetValid, keyBound(sdjwt.Binding{IssuedAt: noon.Add(past), Audience: "provider", Nonce: "n"})},

		{"just fresh", "", closing(members{"iat": at(-MaxAge)}, nil)},
		{"stale", Stale, closing(members{"iat": at(-MaxAge - time.Second)}, members{"iat": at(0)})},
		{"old, with its own exp", "", closing(members{"iat": at(-time.Hour)}, members{"exp": at(time.Hour)})},
		{"old, with an exp only on its JWT", Stale, closing(members{"iat": at(-time.Hour), "exp": at(time.Hour)}, nil)},
		{"a stale KB-JWT", Stale, keyBound(sdjwt.Binding{IssuedAt: noon.Add(-time.Hour), Audience: "provider", Nonce: "n"})},
		{"a stale mandate in a fresh root", Stale, func(c *cast) string {
			return c.root(closedClaims(members{"iat": at(-time.Hour)}), members{"iat": at(0)})
		}},
		{"a stale root", Stale, func(c *cast) string { return c.root(closedClaims(nil), members{"iat": at(-time.Hour)}) }},
	})
}

func TestAudienceAndNonce(t *testing.T) {
	expecting := func(nonce string) func(*cast) string {
		return func(c *cast) string {
			c.request.Nonce = nonce
			return closing(nil, nil)(c)
		}
	}
	play(t, []scenario{
		{"our second name, in an array", "", closing(members{"aud": []string{"network", "provider-eu"}}, nil)},
		{"another audience", WrongAudience, closing(members{"aud": "shop"}, nil)},
		{"no audience", WrongAudience, closing(members{"aud": nil}, nil)},
		{"a number for an audience", WrongAudience, closing(members{"aud": 7}, nil)},
		{"an empty nonce", WrongNonce, closing(members{"nonce": ""}, nil)},
		{"the request's nonce", "", expecting("n-1")},
		{"not the request's nonce", WrongNonce, expecting("n-2")},
		{"a KB-JWT for another audience", WrongAudience, keyBound(sdjwt.Binding{IssuedAt: noon, Audience: "shop", Nonce: "n"})},
		{"a KB-JWT with no nonce", WrongNonce, keyBound(sdjwt.Binding{IssuedAt: noon, Audience: "provider"})},
		{"a lone root for us", "", func(c *cast) string { return c.root(closedClaims(nil), members{"aud": "provider"}) }},
		{"a lone root for another", WrongAudience, func(c *cast) string { return c.root(closedClaims(nil), members{"aud": "shop"}) }},
		{"the user's hop, addressed to the agent", "", func(c *cast) string {
			return hop(c.credential(nil), c.user, closedClaims(members{"cnf": cnf(c.agent)}), members{"aud": "agent", "nonce": nil})
		}},
	})
}

func TestSigner(t *testing.T) {
	c := newCast()
	root := c.credential(members{"sub": "customer-1", "credential_id": sdjwt.Disclose(visa.ID)})
	got := must(c.assess(hop(root, c.user, closedClaims(nil), nil))).Signer
	want := Signer{Issuer: "wallet", Subject: "customer-1", CredentialID: visa.ID, Holder: c.user.Public().Thumbprint(), Credential: true}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestIDsIgnoreWhatIsDisclosed(t *testing.T) {
	c := newCast()
	open := c.open(budget("60.00"), AllowedPayees{Allowed: []Merchant{bakery, florist}})
	full, narrow := must(c.assess(c.close(open, nil))), must(c.assess(c.close(must(Disclose(open, bread())), nil)))
	if len(full.MandateIDs) != 1 || !slices.Equal(full.MandateIDs, narrow.MandateIDs) || full.ID == narrow.ID {
		t.Errorf("got %v with %s, and %v with %s", full.MandateIDs, full.ID, narrow.MandateIDs, narrow.ID)
	}
}

func TestIdentifyRecognisesADamagedResend(t *testing.T) {
	c := newCast()
	open := c.open(upTo50)
	token := c.close(open, nil)
	live := must(c.assess(token))
	if diff := cmp.Diff(Identity{References: live.References, IDs: []string{live.ID}}, Identify(token+"\n")); diff != "" {
		t.Error(diff)
	}
	last := strings.TrimPrefix(token, open+"~")
	jwt, disclosures, _ := strings.Cut(last, "~")
	for name, damaged := range map[string]string{
		"another root":       c.open(upTo50) + "~" + last,
		"no root":            last,
		"no final tilde":     strings.TrimSuffix(token, "~"),
		"an extra tilde":     token + "~",
		"no disclosures":     open + "~" + jwt + "~",
		"the bare JWT":       open + "~" + jwt,
		"a padded signature": open + "~" + jwt + "==~" + disclosures,
		"a stray KB-JWT":     must(sdjwt.BindKey(token, c.agent, toUs)),
	} {
		if ids := Identify(damaged).IDs; !slices.Contains(ids, live.ID) {
			t.Errorf("%s: %v lacks %s", name, ids, live.ID)
		}
	}
	for _, junk := range []string{"", "hello", "~", "~~", "a.b.c~", "."} {
		if got := Identify(junk); got.References.SDHash != "" || got.IDs != nil {
			t.Errorf("%q is named %+v", junk, got)
		}
	}
}
