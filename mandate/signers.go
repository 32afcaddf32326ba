package mandate

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mandated-ap2/mandated/sdjwt"
)

// Signers returns every party of the role that signed jwt, in order of id: one key or root may be enrolled
// under several. A party signs with an enrolled key, or with one that has a valid x5c path to its roots at now.
// iss is the token's claim, if any. The error is a [*Refusal], unless now is zero.
func (t *Trust) Signers(role Role, jwt *sdjwt.JWT, iss string, now time.Time) ([]Reliance, error) {
	if now.IsZero() {
		return nil, errors.New("mandate: finding a token's signers needs the time")
	}
	key, refusal := t.signingKey(role, jwt, iss, now)
	if refusal != nil {
		refusal.Unmatched = &KeyQuery{Role: role, KeyID: jwt.Header.KeyID, Iss: iss}
		return nil, refusal
	}
	return t.holders(role, key, jwt, iss, now), nil
}

// signingKey finds a trusted key that verifies jwt: by its x5c, or else by its kid.
func (t *Trust) signingKey(role Role, jwt *sdjwt.JWT, iss string, now time.Time) (*sdjwt.PublicKey, *Refusal) {
	if len(jwt.Header.X5C) == 0 {
		return t.enrolledKey(role, jwt, iss)
	}
	key, byPath := t.certifiedKey(role, jwt, iss, now)
	if byPath == nil {
		return key, nil
	}
	key, byID := t.enrolledKey(role, jwt, iss)
	// The kid explains a refusal only if it named an enrolled key, and the x5c led nowhere.
	if byID == nil || (byPath.Reason == UntrustedIssuer && byID.Reason != UntrustedIssuer && jwt.Header.KeyID != "") {
		return key, byID
	}
	return nil, byPath
}

func (t *Trust) certifiedKey(role Role, jwt *sdjwt.JWT, iss string, now time.Time) (*sdjwt.PublicKey, *Refusal) {
	certified, err := t.certified(role, jwt, iss, now)
	if err != nil {
		return nil, Refuse(UntrustedIssuer, "no enrolled %s has a key for kid %s, and the x5c is not trusted: %v", role, quote(jwt.Header.KeyID), err)
	}
	if err := jwt.Verify(certified[0].Key); err != nil {
		return nil, refusalOf(err)
	}
	return certified[0].Key, nil
}

// certified returns the parties whose roots vouch for the leaf of jwt's x5c, or why there are none.
func (t *Trust) certified(role Role, jwt *sdjwt.JWT, iss string, now time.Time) ([]Reliance, error) {
	ring := t.rings[role]
	if ring == nil || len(jwt.Header.X5C) == 0 {
		return nil, errNoPath
	}
	verdict := ring.roots.certify(jwt.Header.X5C, now)
	var certified []Reliance
	for _, root := range verdict.roots {
		for _, party := range root.parties {
			if agree(t.parties[party].Iss, iss) {
				certified = append(certified, t.reliance(party, verdict.key, root.fingerprint))
			}
		}
	}
	if certified == nil && verdict.fault == nil {
		return nil, fmt.Errorf("its root is not enrolled for the iss %s", quote(iss))
	}
	return certified, verdict.fault
}

// enrolledKey finds an enrolled key that verifies jwt. Nothing but the kid is taken from its header.
func (t *Trust) enrolledKey(role Role, jwt *sdjwt.JWT, iss string) (*sdjwt.PublicKey, *Refusal) {
	kid := jwt.Header.KeyID
	var failure *Refusal
	for _, entry := range t.candidates(role, kid) {
		if !entry.answersTo(kid, iss) {
			continue
		}
		err := jwt.Verify(entry.key)
		if err == nil {
			return entry.key, nil
		}
		// A key with no kid is only a guess at a token that names one, so its failure says nothing.
		if (kid == "" || entry.key.ID() == kid) && (failure == nil || failure.Reason != BadSignature) {
			failure = refusalOf(err)
		}
	}
	if failure != nil {
		return nil, failure
	}
	return nil, Refuse(UntrustedIssuer, "no enrolled %s has a key for kid %s and iss %s", role, quote(kid), quote(iss))
}

// candidates are the keys that a kid may mean. Keys enrolled with no kid, as from PEM, come last.
func (t *Trust) candidates(role Role, kid string) []enrolment {
	ring := t.rings[role]
	switch {
	case ring == nil:
		return nil
	case kid == "":
		return ring.all
	default:
		return slices.Concat(ring.byID[kid], ring.byID[""])
	}
}

// holders returns the parties that are trusted at now with a key that is known to have signed jwt.
func (t *Trust) holders(role Role, key *sdjwt.PublicKey, jwt *sdjwt.JWT, iss string, now time.Time) []Reliance {
	ring, thumbprint := t.rings[role], key.Thumbprint()
	if ring == nil {
		return nil
	}
	var holders []Reliance
	if certified, err := t.certified(role, jwt, iss, now); err == nil && certified[0].Key.Thumbprint() == thumbprint {
		holders = certified
	}
	for _, entry := range ring.byThumbprint[thumbprint] {
		if entry.answersTo(jwt.Header.KeyID, iss) && entry.key.Supports(jwt.Header.Algorithm) {
			holders = append(holders, t.reliance(entry.party, entry.key, ""))
		}
	}
	slices.SortStableFunc(holders, func(a, b Reliance) int { return strings.Compare(a.Party, b.Party) })
	return slices.CompactFunc(holders, func(a, b Reliance) bool { return a.Party == b.Party })
}

func (t *Trust) reliance(id string, key *sdjwt.PublicKey, root string) Reliance {
	party := t.parties[id]
	return Reliance{Party: id, Role: party.Role, Key: key, X509Root: root, BudgetUnits: party.BudgetUnits, Decoys: party.Decoys}
}

func (e enrolment) answersTo(kid, iss string) bool {
	return agree(e.key.ID(), kid) && agree(e.iss, iss)
}

func agree(a, b string) bool { return a == "" || b == "" || a == b }
