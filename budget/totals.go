package budget

import "time"

// A Total counts the attempts that are in one state.
type Total struct {
	Day   time.Time // on which they were presented, in UTC; holds are not told apart by day
	State State     // Pending includes Submitted, and released attempts are not counted
	Name  string    // the currency or, of a refusal, the reason
	Count int64
	Minor int64 // zero for refusals; it stops at [mandate.MaxMinor]
}

var dayOfHolds = time.Unix(0, 0).UTC()

type totalKey struct {
	account string
	day     time.Time
	state   State
	name    string
}

type totalChange struct {
	totalKey
	count, minor int64
}

// totalChanges is what a batch adds to the totals.
type totalChanges struct {
	rows   []*totalChange
	latest map[totalKey]*totalChange
}

// A change that has reached fullChange takes no more, so that it cannot overflow.
const fullChange = 1 << 62

// count enters an attempt in the total of its present state, or with -1 takes it out.
func (t *totalChanges) count(a *Attempt, sign int64) {
	key, minor := totalKey{a.Account, a.CreatedAt.Truncate(24 * time.Hour), a.State, a.Amount.Currency}, a.Amount.Minor
	switch {
	case a.State == Refused:
		key.name, minor = string(a.Ending.Reason), 0
	case a.State == Submitted:
		key.day, key.state = dayOfHolds, Pending
	case a.State.Holds():
		key.day = dayOfHolds
	case a.State != Succeeded:
		return
	}
	change := t.changeOf(key)
	change.count += sign
	change.minor += sign * minor
}

func (t *totalChanges) changeOf(key totalKey) *totalChange {
	if change := t.latest[key]; change != nil && max(change.minor, -change.minor) < fullChange {
		return change
	}
	if t.latest == nil {
		t.latest = map[totalKey]*totalChange{}
	}
	change := &totalChange{totalKey: key}
	t.rows, t.latest[key] = append(t.rows, change), change
	return change
}
