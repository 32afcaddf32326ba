package auditlog

import (
	"math"
	"strings"

	"github.com/go-json-experiment/json"
)

// A replay recomputes each mandate's counters from the moves of its attempts.
// It shares no code with the ledger that it checks.
type replay struct {
	find     func(kind Kind, format string, args ...any)
	lastSeq  map[key]int64
	attempts *table[attempt]
	mandates *table[counters]
	// late has each mandate's successes that were reported after a release: money that has gone, whatever the limits say.
	late map[key]usage
}

// A phase is what an attempt's state means for its money.
type phase uint8

const (
	unseen phase = iota
	held
	settled
	released
	refused
)

var phases = map[string]phase{
	"review": held, "pending": held, "submitted": held, "unknown": held, "succeeded": settled,
	"failed": released, "expired": released, "cancelled": released, "refused": refused,
}

func (p phase) mayBecome(next phase) bool {
	switch p {
	case unseen:
		return next == held || next == refused
	case held:
		return next != refused
	case released:
		return next == settled || next == released
	default:
		return false
	}
}

type attempt struct {
	amount int64
	phase  phase
}

// unlimited stands for a limit that a mandate does not have.
const unlimited = math.MaxInt64

type limits struct{ money, uses int64 }

type usage struct{ settled, reserved, uses int64 }

type counters struct {
	limits limits
	usage
}

// A move is the part of an event's data that says what it did to money.
type move struct {
	Amount struct {
		Minor int64 `json:"amount"`
	} `json:"amount"`
	Counters []shownCounters `json:"counters"`
}

type shownCounters struct {
	Max      *int64 `json:"max"`
	Settled  int64  `json:"settled"`
	Reserved int64  `json:"reserved"`
	MaxUses  *int64 `json:"max_uses"`
	Uses     int64  `json:"uses"`
}

func limit(shown *int64) int64 {
	if shown == nil {
		return unlimited
	}
	return *shown
}

func newReplay(find func(Kind, string, ...any)) *replay {
	return &replay{find: find, lastSeq: map[key]int64{}, attempts: newTable[attempt](), mandates: newTable[counters](), late: map[key]usage{}}
}

func (r *replay) apply(e *Event) {
	r.number(e)
	if state, ok := strings.CutPrefix(e.Type, "attempt."); ok && phases[state] != unseen {
		r.move(e, phases[state])
	}
}

func (r *replay) number(e *Event) {
	account := keyOf(e.Account, "")
	last := r.lastSeq[account]
	switch {
	case e.Seq <= last:
		r.find(Numbering, "%s comes after its event %d", e.name(), last)
	case e.Seq > last+1:
		r.find(Numbering, "account %q skips %s", e.Account, span("event", "events", last+1, e.Seq-1))
	}
	r.lastSeq[account] = max(last, e.Seq)
}

func (r *replay) move(e *Event, to phase) {
	var m move
	if json.Unmarshal(e.Data, &m) != nil || len(m.Counters) != len(e.MandateIDs) || (to != refused && m.Amount.Minor <= 0) {
		r.find(Malformed, "%s lacks an amount, or counters for each of its mandates", e.name())
		return
	}
	id := keyOf(e.Account, e.AttemptID)
	was, _ := r.attempts.get(id)
	switch {
	case !was.phase.mayBecome(to):
		r.find(Budget, "%s is %s, which cannot follow what attempt %q has been through", e.name(), e.Type, e.AttemptID)
	case was.phase != unseen && was.amount != m.Amount.Minor:
		r.find(Budget, "%s has the amount %d, and its attempt had %d", e.name(), m.Amount.Minor, was.amount)
	}
	now := attempt{m.Amount.Minor, to}
	r.attempts.set(id, now)
	for i, mandateID := range e.MandateIDs {
		r.count(e, mandateID, m.Counters[i], was.phase, now)
	}
}

func (r *replay) count(e *Event, mandateID string, shown shownCounters, from phase, a attempt) {
	id, shownLimits := keyOf(e.Account, mandateID), limits{limit(shown.Max), limit(shown.MaxUses)}
	c, known := r.mandates.get(id)
	if known && a.phase != refused && c.limits != shownLimits {
		r.find(Budget, "%s changes the limits of mandate %q", e.name(), mandateID)
	}
	if shown.Max == nil {
		a.amount = 0 // money is counted only under a budget
	}
	c.limits = shownLimits
	c.add(from, -a.amount, -1)
	c.add(a.phase, a.amount, 1)
	late := r.countLate(id, from, a)
	if said := (usage{shown.Settled, shown.Reserved, shown.Uses}); said != c.usage {
		r.find(Budget, "%s shows mandate %q at %d settled, %d reserved and %d uses, and its events add up to %d, %d and %d",
			e.name(), mandateID, said.settled, said.reserved, said.uses, c.settled, c.reserved, c.uses)
		c.usage = said // so that one fault is reported once
	}
	if a.phase == refused {
		return // it may show terms that were never stored
	}
	if money, uses := c.settled+c.reserved-late.settled, c.uses-late.uses; from == unseen && (money > c.limits.money || uses > c.limits.uses) {
		r.find(Budget, "%s takes mandate %q past its limits, to %d in %d uses", e.name(), mandateID, money, uses)
	}
	r.mandates.set(id, c)
}

func (r *replay) countLate(mandate key, from phase, a attempt) usage {
	late := r.late[mandate]
	if from == released && a.phase == settled {
		late.add(settled, a.amount, 1)
		r.late[mandate] = late
	}
	return late
}

func (u *usage) add(p phase, amount, uses int64) {
	switch p {
	case held:
		u.reserved += amount
	case settled:
		u.settled += amount
	default:
		return
	}
	u.uses += uses
}
