package bench

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/mandate"
)

// verification times chains on one goroutine, beside the floor: the standard library's ES256 check.
func (r *run) verification() error {
	cast, n := fixtures.NewCast(time.Now), max(r.Requests/5, 1)
	fresh, reused, open := make([]string, n), make([]string, n), groceries(cast)
	for i := range n {
		var err1, err2 error
		fresh[i], err1 = closeFor(cast, groceries(cast), newPayment())
		reused[i], err2 = closeFor(cast, open, newPayment())
		if err := errors.Join(err1, err2); err != nil {
			return err
		}
	}
	each, err := r.medians(func() (float64, error) { return r.floor(n) }, r.assess(cast, fresh), r.assess(cast, reused))
	if err != nil {
		return err
	}
	r.report("floor: one ES256 check", each[0], "µs")
	r.compare("verify two hops, first sight", each[1], "µs", 2*each[0], "two checks")
	r.compare("verify two hops, open mandate seen before", each[2], "µs", each[0], "one check")
	return nil
}

func (r *run) microsEach(n int, do func(i int) error) (float64, error) {
	t, err := drive(r.ctx, pace{workers: 1}, n, func(_, i int) error { return do(i) })
	return micros(t.elapsed) / float64(n), err
}

func (r *run) floor(n int) (float64, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return 0, err
	}
	digest := sha256.Sum256(nil)
	signature, err := ecdsa.SignASN1(rand.Reader, key, digest[:])
	if err != nil {
		return 0, err
	}
	return r.microsEach(n, func(int) error {
		if !ecdsa.VerifyASN1(&key.PublicKey, digest[:], signature) {
			return errors.New("the floor's signature does not verify")
		}
		return nil
	})
}

func (r *run) assess(cast *fixtures.Cast, chains []string) func() (float64, error) {
	return func() (float64, error) {
		verifier, trust, policy := mandate.NewVerifier(), cast.Trust(), cast.Policy()
		return r.microsEach(len(chains), func(i int) error {
			assessment, err := verifier.Assess(mandate.Presentation{PaymentMandate: chains[i]}, trust, policy)
			if err == nil && assessment.Refusal != nil {
				return assessment.Refusal
			}
			return err
		})
	}
}
