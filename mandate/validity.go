package mandate

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/mandated-ap2/mandated/sdjwt"
)

const (
	// Leeway is how far a signer's clock may differ from the verifier's.
	Leeway = 60 * time.Second
	// MaxAge is how long a closed mandate with no exp stays fresh.
	MaxAge = 15 * time.Minute
)

// lifetime is the times of a JWT or a mandate. One that is absent is zero.
type lifetime struct {
	iat, nbf, exp time.Time
	fault         error
}

func readLifetime(claims sdjwt.Object) (l lifetime) {
	l.fault = cmp.Or(readTime(claims, "iat", &l.iat), readTime(claims, "nbf", &l.nbf), readTime(claims, "exp", &l.exp))
	return l
}

// readTime reads whole seconds, and clamps them to the times that can be stored.
func readTime(claims sdjwt.Object, name string, into *time.Time) error {
	raw := claims.Get(name)
	if raw == nil {
		return nil
	}
	if raw.Kind() != '0' {
		return fmt.Errorf("%s must be a number of seconds since 1970", name)
	}
	seconds, _ := strconv.ParseFloat(string(raw), 64) // out of range gives ±Inf
	*into = time.Unix(int64(min(max(seconds, 0), float64(endOfTime.Unix()))), 0).UTC()
	return nil
}

func (l lifetime) judge(now time.Time) Reason {
	ahead := now.Add(Leeway)
	return cmp.Or(
		unless(l.fault == nil, InvalidContent),
		unless(l.exp.IsZero() || !now.After(l.exp.Add(Leeway)), Expired),
		unless(!l.nbf.After(ahead) && !l.iat.After(ahead), NotYetValid),
	)
}

func (l lifetime) explain(now time.Time) string {
	if l.fault != nil {
		return l.fault.Error()
	}
	text := "it is " + timestamp(now)
	if !l.iat.IsZero() {
		text += "; issued at " + timestamp(l.iat)
	}
	if !l.nbf.IsZero() {
		text += "; valid from " + timestamp(l.nbf)
	}
	if l.exp.IsZero() {
		return text + "; no exp"
	}
	return text + "; valid until " + timestamp(l.exp)
}

func (r *review) checkTimes(c *chain) {
	for _, l := range c.links {
		r.checkLifetime("JWT times", l, l.jwtLife)
		r.checkLifetime("mandate times", l, l.mandateLife)
	}
	if c.keyBinding != nil {
		r.checkLifetime("KB-JWT times", nil, readLifetime(c.keyBinding.Claims))
	}
}

func (r *review) checkLifetime(name string, of *link, life lifetime) {
	if life != (lifetime{}) {
		r.record(name, of, life.judge(r.policy.Now), func() string { return life.explain(r.policy.Now) })
	}
}

// checkFreshness gives an end to a closed mandate that names none.
func (r *review) checkFreshness() {
	closed, signed := r.chain.closed(), r.chain.signedAt()
	if !closed.mandateLife.exp.IsZero() || signed.IsZero() {
		return
	}
	r.record("freshness", closed, unless(r.policy.Now.Sub(signed) <= MaxAge, Stale), func() string {
		return fmt.Sprintf("it is %s; it was signed at %s, and with no exp it lasts %.0f minutes", timestamp(r.policy.Now), timestamp(signed), MaxAge.Minutes())
	})
}

// signedAt is the iat of the last JWT. That of a lone root may date its issuer's envelope, so its mandate's comes first.
func (c *chain) signedAt() time.Time {
	switch closed := c.closed(); {
	case len(c.links) == 1 && !closed.mandateLife.iat.IsZero():
		return closed.mandateLife.iat
	case c.keyBinding != nil:
		return readLifetime(c.keyBinding.Claims).iat
	default:
		return closed.jwtLife.iat
	}
}

// expiryAt returns the earliest exp from the root down to one link; zero if there is none.
func (c *chain) expiryAt(last *link) (expiry time.Time) {
	for _, l := range c.links {
		expiry = earliest(expiry, earliest(l.jwtLife.exp, l.mandateLife.exp))
		if l == last {
			break
		}
	}
	return expiry
}

func (c *chain) expiry() time.Time {
	expiry := c.expiryAt(c.closed())
	if c.keyBinding != nil {
		return earliest(expiry, readLifetime(c.keyBinding.Claims).exp)
	}
	return expiry
}
