package sdjwt

import (
	"errors"
	"strings"

	"github.com/mandated-ap2/mandated/internal/jose"
)

// The typ of a hop, with the suffix for one that names a further key, and of a KB-JWT.
const (
	hopType        = "kb+sd-jwt"
	altHopType     = "kb-sd-jwt"
	furtherKey     = "+kb"
	keyBindingType = "kb+jwt"
)

// Link is an SD-JWT that verified, as did every link before it. Only
// [VerifyRoot] and [Link.VerifyHop] make one, and it may be extended any number
// of times.
type Link struct {
	parsed
	holder   *PublicKey
	depth    int
	byHolder bool
}

// parsed lends Link the methods of SDJWT without a field that callers could set.
type parsed = *SDJWT

// TrustFunc decides on a chain's root. It must return nil only if a key that it
// trusts signed root.JWT(), which [JWT.Verify] checks.
type TrustFunc func(root *SDJWT) error

// VerifyRoot starts a chain. An error from trust is returned as it is.
func VerifyRoot(root *SDJWT, trust TrustFunc) (*Link, error) {
	if trust == nil {
		return nil, errors.New("sdjwt: no TrustFunc to decide on the root")
	}
	if err := trust(root); err != nil {
		return nil, err
	}
	link := &Link{parsed: root}
	if err := link.readHolder(); err != nil {
		return nil, jose.Within(linkName(0), err)
	}
	return link, nil
}

// VerifyHop checks that hop is signed by l's holder, is bound to l, and delegates one payload.
func (l *Link) VerifyHop(hop *SDJWT) (*Link, error) {
	next := &Link{parsed: hop, depth: l.depth + 1, byHolder: l.IsCredential()}
	if err := next.follow(l); err != nil {
		return nil, jose.Within(linkName(next.depth), err)
	}
	return next, nil
}

// VerifyEnd checks that the chain may end at l with that KB-JWT, or with none if
// it is "". A hop with a cnf needs one, unless it is [Link.ByCredentialHolder].
// The result is nil if there is none.
func (l *Link) VerifyEnd(keyBinding string) (*JWT, error) {
	if keyBinding == "" {
		if l.holder != nil && l.depth > 0 && !l.byHolder {
			return nil, jose.Errorf(BrokenChain, "the last hop has a cnf, but no KB-JWT by that key follows")
		}
		return nil, nil
	}
	jwt, err := jose.ParseJWT(keyBinding)
	if err == nil {
		err = l.checkKeyBinding(jwt)
	}
	if err != nil {
		return nil, jose.Within("KB-JWT", err)
	}
	return jwt, nil
}

// Holder returns the key that may sign what follows l, or nil: the cnf.jwk of
// its payload or, for a root with no delegate_payload, of its claims.
func (l *Link) Holder() *PublicKey { return l.holder }

// IsCredential reports whether l is a root with a cnf and no delegate_payload.
func (l *Link) IsCredential() bool { return !l.delegates && l.holder != nil }

// ByCredentialHolder reports whether l is the hop after a credential: the user's own.
func (l *Link) ByCredentialHolder() bool { return l.byHolder }

func (l *Link) follow(previous *Link) error {
	if l.depth > MaxHops {
		return jose.Errorf(TooLarge, "the limit is %d hops after the root", MaxHops)
	}
	if err := previous.checkSigner(l.jwt, l.claims.Members); err != nil {
		return err
	}
	if err := previous.checkBinding(l.claims.Members); err != nil {
		return err
	}
	if !l.delegates {
		return jose.Errorf(BrokenChain, "it has no delegate_payload")
	}
	if err := l.readHolder(); err != nil {
		return err
	}
	return l.checkType()
}

func (l *Link) checkKeyBinding(jwt *JWT) error {
	if err := l.checkSigner(jwt, jwt.Claims); err != nil {
		return err
	}
	if jwt.Header.Type != keyBindingType {
		return jose.Errorf(BrokenChain, "typ is %.40q, not %q", jwt.Header.Type, keyBindingType)
	}
	if jwt.Claims.Get("sd_hash") == nil {
		return jose.Errorf(BrokenChain, "it has no sd_hash")
	}
	return l.checkBinding(jwt.Claims)
}

// checkSigner checks that l's holder signed jwt, and said when.
func (l *Link) checkSigner(jwt *JWT, claims Object) error {
	if l.holder == nil {
		return jose.Errorf(BrokenChain, "the link before it has no cnf, so nothing may follow")
	}
	if err := jwt.Verify(l.holder); err != nil {
		return err
	}
	if claims.Get("iat").Kind() != '0' {
		return jose.Errorf(BrokenChain, "it has no numeric iat")
	}
	return nil
}

// checkBinding checks that claims name l by exactly one hash.
func (l *Link) checkBinding(claims Object) error {
	whole, jwtOnly := claims.Get("sd_hash"), claims.Get("issuer_jwt_hash")
	switch {
	case (whole == nil) == (jwtOnly == nil):
		return jose.Errorf(BrokenChain, "it must have exactly one of sd_hash and issuer_jwt_hash")
	case whole != nil && string(jose.Unquote(whole)) != l.sdHash:
		return jose.Errorf(BrokenChain, "sd_hash is %.90s, but the link before it hashes to %q", whole, l.sdHash)
	case jwtOnly != nil && string(jose.Unquote(jwtOnly)) != l.hash.Sum(l.jwt.String()):
		return jose.Errorf(BrokenChain, "issuer_jwt_hash is %.90s, which is not the hash of the JWT before it", jwtOnly)
	}
	return nil
}

func (l *Link) checkType() error {
	typ := l.jwt.Header.Type
	base, promisesKey := strings.CutSuffix(typ, furtherKey)
	if base != hopType && base != altHopType {
		return jose.Errorf(BrokenChain, "typ is %.40q, not %q or %q", typ, hopType, altHopType)
	}
	if promisesKey != (l.holder != nil) && !l.byHolder {
		return jose.Errorf(BrokenChain, "typ is %q, but ends in %q exactly when the payload has a cnf", typ, furtherKey)
	}
	return nil
}

func (l *Link) readHolder() error {
	content, ok := l.Payload()
	if !l.delegates {
		content = l.claims
	} else if !ok {
		return jose.Errorf(BrokenChain, "delegate_payload must disclose exactly one object; it discloses %d elements", l.elements)
	}
	cnf := content.Members.Get("cnf")
	if cnf == nil {
		return nil
	}
	members, err := jose.ParseObject(cnf)
	if err != nil || members.Get("jwk") == nil {
		return jose.Errorf(BrokenChain, "cnf has no jwk")
	}
	l.holder, err = jose.ParsePublicKey(members.Get("jwk"))
	return jose.Within("cnf.jwk", err)
}
