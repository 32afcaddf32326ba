package budget

import (
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

// earlyTolerance lets a use come a little before it is due, for daylight saving and jitter.
const earlyTolerance = 2 * time.Hour

type period struct{ months, days int }

var periods = map[mandate.Frequency]period{
	mandate.Daily:     {days: 1},
	mandate.Weekly:    {days: 7},
	mandate.Biweekly:  {days: 14},
	mandate.Monthly:   {months: 1},
	mandate.Quarterly: {months: 3},
	mandate.Annually:  {months: 12},
}

func spaced(frequency mandate.Frequency) bool {
	_, ok := periods[frequency]
	return ok
}

// nextAllowed replays the uses, so that a release needs only to remove its own.
// An early use counts from when it was due: the tolerance never adds up.
func nextAllowed(frequency mandate.Frequency, uses []time.Time) time.Time {
	if len(uses) == 0 {
		return time.Time{}
	}
	var due time.Time
	for _, use := range uses {
		if use.After(due) {
			due = use
		}
		due = periods[frequency].after(due.UTC())
	}
	return due.Add(-earlyTolerance)
}

func (p period) after(t time.Time) time.Time {
	next := t.AddDate(0, p.months, 0)
	if next.Day() != t.Day() { // the month is too short, and AddDate ran into the next
		next = next.AddDate(0, 0, -next.Day())
	}
	return next.AddDate(0, 0, p.days)
}
