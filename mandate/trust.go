package mandate

import (
	"errors"
	"fmt"
	"maps"
	"slices"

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
	roots        *rootSet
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
	X509Root    string           `json:"x509_root,omitempty"` // SHA-256 in hex of the root that certified Key, if one did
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
		ring = &keyring{byID: map[string][]enrolment{}, byThumbprint: map[string][]enrolment{}, roots: newRootSet()}
		t.rings[party.Role] = ring
	}
	for _, key := range party.keys() {
		entry := enrolment{party: id, iss: party.Iss, key: key}
		ring.all = append(ring.all, entry)
		ring.byID[key.ID()] = append(ring.byID[key.ID()], entry)
		ring.byThumbprint[key.Thumbprint()] = append(ring.byThumbprint[key.Thumbprint()], entry)
	}
	for _, bundle := range party.X509Roots {
		roots, _ := parseRoots(bundle) // The party is valid.
		for _, root := range roots {
			ring.roots.add(id, root)
		}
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
