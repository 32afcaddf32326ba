package budget

import (
	"slices"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

// A Mandate is the counters of one open mandate. Money is counted only where it has a budget.
type Mandate struct {
	Key
	RootID   string // the user's mandate that it was delegated from, or its own id
	Revoked  bool
	Settled  int64
	Reserved int64
	Uses     int64 // holds included
	// LateSettled and LateUses are the share of Settled and Uses that came by a late success.
	LateSettled int64
	LateUses    int64

	MandateDetails
}

// MandateDetails is the part of a mandate that the database does not check.
type MandateDetails struct {
	Terms mandate.Terms `json:"terms"`
	// FirstSeq is the event that first accepted it, which holds its chain.
	FirstSeq int64 `json:"first_seq,omitzero"`
	// UsedAt is the time of each use, oldest first, if the terms space them.
	UsedAt []time.Time `json:"used_at,omitempty"`
	// Clients presented it; Closers are those of them that closed it directly.
	Clients []string `json:"clients,omitempty"`
	Closers []string `json:"closers,omitempty"`
}

// Remaining is what is left of the budget, which m must have.
func (m *Mandate) Remaining() int64 { return max(0, m.Terms.Budget.Max-m.Settled-m.Reserved) }

// NextAllowedAt is when the spacing next allows a use; zero if it does not stand in the way of any.
func (m *Mandate) NextAllowedAt() time.Time { return nextAllowed(m.Terms.Frequency, m.UsedAt) }

// fixBudget ends any doubt about the budget's units, as the first acceptance does.
func (m *Mandate) fixBudget() {
	if budget := m.Terms.Budget; budget != nil {
		m.Terms.Budget = &mandate.Budget{Currency: budget.Currency, Max: budget.Max}
	}
}

func (m *Mandate) counted(a *Attempt) int64 {
	if m.Terms.Budget == nil {
		return 0
	}
	return a.Amount.Minor
}

// The slices below are replaced, never edited, since earlier results share them.

func (m *Mandate) hold(a *Attempt) {
	m.Reserved += m.counted(a)
	m.Uses++
	if spaced(m.Terms.Frequency) {
		i, _ := slices.BinarySearchFunc(m.UsedAt, a.CreatedAt, time.Time.Compare)
		m.UsedAt = slices.Insert(slices.Clone(m.UsedAt), i, a.CreatedAt)
	}
}

func (m *Mandate) release(a *Attempt) {
	m.Reserved -= m.counted(a)
	m.Uses--
	if i := slices.IndexFunc(m.UsedAt, a.CreatedAt.Equal); i >= 0 {
		m.UsedAt = slices.Delete(slices.Clone(m.UsedAt), i, i+1)
	}
}

func (m *Mandate) settle(a *Attempt) {
	m.Reserved -= m.counted(a)
	m.Settled += m.counted(a)
}

func (m *Mandate) settleLate(a *Attempt) {
	m.hold(a)
	m.settle(a)
	m.LateSettled += m.counted(a)
	m.LateUses++
}

// presentedBy notes a client that has shown that it can use the mandate.
func (m *Mandate) presentedBy(client string, closedDirectly bool) {
	m.Clients = including(m.Clients, client)
	if closedDirectly {
		m.Closers = including(m.Closers, client)
	}
}

func including(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(slices.Clip(list), item)
}
