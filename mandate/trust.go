package mandate

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/mandated-ap2/mandated/sdjwt"
)

// Trust is an immutable, indexed set of parties. It is safe for concurrent use.
type Trust struct {
	parties   map[string]Party
	rings     map[Role]*keyring
	listed    map[listing]bool
	merchants map[string]bool     // payees that a merchant lists
	direct    map[string]bool     // payees that a processor lists which may charge without redeeming
	websites  map[string][]string // merchant ids by website
}

type listing struct{ party, payee string }

// keyring holds the keys of one role, each list in order of party id.
type keyring struct {
	all          []enrolment
	byID         map[string][]enrolment
	byThumbprint map[string][]enrolment
}

type enrolment struct {
	party, iss string
	key        *sdjwt.PublicKey
}

// Reliance is a key or a setting of the trust store that a decision used.
type Reliance struct {
	Party       string           `json:"party"`
	Role        Role             `json:"role"`
	Key         *sdjwt.PublicKey `json:"key,omitzero"`
	BudgetUnits BudgetUnits      `json:"budget_units,omitempty"`
	Decoys      bool             `json:"decoys,omitzero"`
	Website     string           `json:"website,omitempty"`
}

// NewTrust validates and indexes parties by their ids.
func NewTrust(parties map[string]Party) (*Trust, error) {
	t := &Trust{
		parties: maps.Clone(parties), rings: map[Role]*keyring{}, listed: map[listing]bool{},
		merchants: map[string]bool{}, direct: map[string]bool{}, websites: map[string][]string{},
	}
	for _, id := range slices.Sorted(maps.Keys(parties)) {
		if err := errors.Join(validateID("its id", id), parties[id].Validate()); err != nil {
			return nil, fmt.Errorf("party %s: %w", quote(id), err)
		}
		t.indexKeys(id, parties[id])
		t.indexPayees(id, parties[id])
	}
	return t, nil
}

func (t *Trust) indexKeys(id string, party Party) {
	ring := t.rings[party.Role]
	if ring == nil {
		ring = &keyring{byID: map[string][]enrolment{}, byThumbprint: map[string][]enrolment{}}
		t.rings[party.Role] = ring
	}
	for _, key := range party.keys() {
		entry := enrolment{party: id, iss: party.Iss, key: key}
		ring.all = append(ring.all, entry)
		ring.byID[key.ID()] = append(ring.byID[key.ID()], entry)
		ring.byThumbprint[key.Thumbprint()] = append(ring.byThumbprint[key.Thumbprint()], entry)
	}
}

func (t *Trust) indexPayees(id string, party Party) {
	for _, payee := range party.Payees {
		t.listed[listing{id, payee}] = true
		switch {
		case party.Role == MerchantRole:
			t.merchants[payee] = true
		case !party.Redeems:
			t.direct[payee] = true
		}
	}
	if party.Website != "" {
		t.websites[party.Website] = append(t.websites[party.Website], id)
	}
}

// Lists reports whether the party acts for the payee.
func (t *Trust) Lists(party, payeeID string) bool {
	return t.listed[listing{party, payeeID}] || t.listed[listing{party, AllPayees}]
}

// AllRedeem reports whether every processor that lists the payee is marked Redeems.
func (t *Trust) AllRedeem(payeeID string) bool { return !t.direct[payeeID] && !t.direct[AllPayees] }

func (t *Trust) hasMerchant(payeeID string) bool {
	return t.merchants[payeeID] || t.merchants[AllPayees]
}

// merchantAt finds a merchant that has the website and lists the payee.
func (t *Trust) merchantAt(website, payeeID string) (party string, found bool) {
	for _, party := range t.websites[website] {
		if t.Lists(party, payeeID) {
			return party, true
		}
	}
	return "", false
}

// Signers returns every party of the role whose key signed jwt, in order of id: one key may be enrolled
// under several. iss is the token's claim, if any. The error is a [*Refusal].
func (t *Trust) Signers(role Role, jwt *sdjwt.JWT, iss string, _ time.Time) ([]Reliance, error) {
	key, refusal := t.signingKey(role, jwt, iss)
	if refusal != nil {
		refusal.Unmatched = &KeyQuery{Role: role, KeyID: jwt.Header.KeyID, Iss: iss}
		return nil, refusal
	}
	return t.holders(role, key, jwt, iss), nil
}

// signingKey finds an enrolled key that verifies jwt. Nothing but the kid is taken from its header.
func (t *Trust) signingKey(role Role, jwt *sdjwt.JWT, iss string) (*sdjwt.PublicKey, *Refusal) {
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

// holders returns the parties that are trusted with a key that is known to have signed jwt.
func (t *Trust) holders(role Role, key *sdjwt.PublicKey, jwt *sdjwt.JWT, iss string) []Reliance {
	ring := t.rings[role]
	if ring == nil {
		return nil
	}
	var holders []Reliance
	for _, entry := range ring.byThumbprint[key.Thumbprint()] {
		repeated := len(holders) > 0 && holders[len(holders)-1].Party == entry.party
		if !repeated && entry.answersTo(jwt.Header.KeyID, iss) && entry.key.Supports(jwt.Header.Algorithm) {
			party := t.parties[entry.party]
			holders = append(holders, Reliance{Party: entry.party, Role: role, Key: entry.key, BudgetUnits: party.BudgetUnits, Decoys: party.Decoys})
		}
	}
	return holders
}

func (e enrolment) answersTo(kid, iss string) bool {
	agree := func(a, b string) bool { return a == "" || b == "" || a == b }
	return agree(e.key.ID(), kid) && agree(e.iss, iss)
}
