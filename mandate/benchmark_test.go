package mandate

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"testing"
	"time"
)

// BenchmarkBareES256 is the floor: a two-hop chain needs two of these at first sight, and one after that.
func BenchmarkBareES256(b *testing.B) {
	key, digest := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), sha256.Sum256([]byte("message"))
	signature := must(ecdsa.SignASN1(rand.Reader, key, digest[:]))
	for b.Loop() {
		if !ecdsa.VerifyASN1(&key.PublicKey, digest[:], signature) {
			b.Fatal("the signature does not verify")
		}
	}
}

func BenchmarkTwoHops(b *testing.B) {
	c := newCast()
	open := must(Issue(c.issuer, Open{
		Holder: c.agent.Public(), IssuedAt: noon, ExpiresAt: noon.Add(time.Hour),
		Constraints: []Constraint{upTo50, BudgetOf(eur(6000)), AllowedPayees{Allowed: []Merchant{florist, bakery}}},
	}))
	p := Presentation{PaymentMandate: must(Delegate(open, c.agent, Closed{Payment: bread()}, toUs))}
	trust := must(NewTrust(c.parties))
	assess := func(b *testing.B) {
		if got, err := c.verifier.Assess(p, trust, c.policy); err != nil || got.Refusal != nil {
			b.Fatal(got, err)
		}
	}
	b.Run("first sight", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			c.verifier.cache.entries.Purge()
			assess(b)
		}
	})
	b.Run("seen before", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			assess(b)
		}
	})
}
