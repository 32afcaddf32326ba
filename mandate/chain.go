package mandate

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/mandated-ap2/mandated/sdjwt"
)

// family is a pair of mandate types that make up one chain, by their vct.
type family struct {
	open, closed string
	constraints  map[string]constraintKind
}

var (
	payments  = family{"mandate.payment.open.1", "mandate.payment.1", paymentConstraints}
	checkouts = family{"mandate.checkout.open.1", "mandate.checkout.1", checkoutConstraints}
)

// chain is a token whose signatures, bindings, disclosures and types have verified.
type chain struct {
	token      string
	links      []*link    // the root first, and the closed mandate last
	keyBinding *sdjwt.JWT // nil if there is none
	issuers    []Reliance // every issuer that has the root's key
	issuer     Reliance   // the one of them that counts
}

// link is a verified SD-JWT with what its bytes say, decoded once.
type link struct {
	*sdjwt.Link
	content sdjwt.Content // the mandate; empty for a credential
	id, vct string

	jwtLife, mandateLife lifetime
	open                 *openMandate // nil unless the mandate is open
}

// prefix is all of a chain but its last link: the part that repeats when an open mandate is reused.
type prefix struct {
	links   []*link
	rootKey *sdjwt.PublicKey
}

// verifyChain checks a token as a chain of one family.
func (v *Verifier) verifyChain(token string, of family, trust *Trust, policy Policy) (*chain, error) {
	parts, err := sdjwt.Split(token)
	if err != nil {
		return nil, err
	}
	c, now := &chain{token: parts.Token}, policy.Now
	prefixText := parts.Prefix(len(parts.Links) - 1)
	seen := c.resume(v.cache.get(prefixText), trust, now)
	if !seen && prefixText != "" {
		prefixText = detach(prefixText, parts.Links)
	}
	if err := c.extend(parts, trust, now); err != nil {
		return nil, err
	}
	if !seen && prefixText != "" {
		v.cache.put(prefixText, &prefix{links: slices.Clone(c.links[:len(c.links)-1]), rootKey: c.issuers[0].Key})
	}
	if err := c.end(parts.KeyBinding, of); err != nil {
		return nil, err
	}
	c.issuer = policy.pick(c.issuers)
	return c, nil
}

// detach copies a prefix and points its links at the copy, so that caching them does not keep the whole token.
func detach(prefixText string, links []string) string {
	copied, start := strings.Clone(prefixText), 0
	for i := range len(links) - 1 {
		end := start + len(links[i])
		links[i], start = copied[start:end], end+len("~")
	}
	return copied
}

// resume starts from a prefix that verified before, if the key that signed its root is still trusted.
func (c *chain) resume(p *prefix, trust *Trust, now time.Time) bool {
	if p == nil {
		return false
	}
	root := p.links[0]
	if c.issuers = trust.holders(Issuer, p.rootKey, root.JWT(), root.Claims().Members.Text("iss"), now); c.issuers == nil {
		return false
	}
	c.links = slices.Clip(p.links)
	return true
}

// extend verifies the links that c lacks. It reads them all first, so that limits apply before signatures.
func (c *chain) extend(parts sdjwt.Parts, trust *Trust, now time.Time) error {
	unverified, err := parts.Parse(len(c.links))
	if err != nil {
		return err
	}
	for _, next := range unverified {
		verified, err := c.verifyNext(next, trust, now)
		if err != nil {
			return err
		}
		c.links = append(c.links, newLink(verified))
	}
	return nil
}

func (c *chain) verifyNext(next *sdjwt.SDJWT, trust *Trust, now time.Time) (*sdjwt.Link, error) {
	if len(c.links) > 0 {
		return c.closed().VerifyHop(next)
	}
	return sdjwt.VerifyRoot(next, func(root *sdjwt.SDJWT) (err error) {
		c.issuers, err = trust.Signers(Issuer, root.JWT(), root.Claims().Members.Text("iss"), now)
		return err
	})
}

func newLink(verified *sdjwt.Link) *link {
	l := &link{Link: verified, jwtLife: readLifetime(verified.Claims().Members)}
	content, carries := verified.Payload()
	if !carries {
		return l
	}
	l.content, l.id, l.vct, l.mandateLife = content, verified.ID(), content.Members.Text("vct"), readLifetime(content.Members)
	switch l.vct {
	case payments.open:
		l.open = readOpen(content, payments)
	case checkouts.open:
		l.open = readOpen(content, checkouts)
	}
	return l
}

func (c *chain) end(keyBinding string, of family) (err error) {
	if err := cmp.Or(checkRoot(c.root()), c.checkTypes(of)); err != nil {
		return err
	}
	c.keyBinding, err = c.closed().VerifyEnd(keyBinding)
	return err
}

func (c *chain) checkTypes(of family) error {
	if vct := c.closed().vct; vct != of.closed {
		return Refuse(WrongType, "the chain must end in a mandate with the vct %q, and has %s", of.closed, quote(vct))
	}
	for _, l := range c.opens() {
		if l.vct != of.open {
			return Refuse(WrongType, "each mandate before the last must have the vct %q, and one has %s", of.open, quote(l.vct))
		}
	}
	return nil
}

func (c *chain) root() *link   { return c.links[0] }
func (c *chain) closed() *link { return c.links[len(c.links)-1] }

// mandates returns the links after any credential: the user's mandate first, and the closed one last.
func (c *chain) mandates() []*link {
	if c.root().IsCredential() {
		return c.links[1:]
	}
	return c.links
}

func (c *chain) opens() []*link { return c.mandates()[:len(c.mandates())-1] }

// closedByUser reports whether the user signed the closed mandate, rather than an agent.
func (c *chain) closedByUser() bool { return len(c.mandates()) == 1 }

func (c *chain) references() References {
	return newReferences(c.closed().SDHash(), c.closed().JWT().String(), c.token)
}

func newReferences(sdHash, jwt, token string) References {
	return References{SDHash: sdHash, JWT: sdjwt.SHA256.Sum(jwt), Presentation: sdjwt.SHA256.Sum(token)}
}
