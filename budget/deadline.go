package budget

import (
	"context"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

// The wait before the next inquiry about an unknown attempt is its age, within these bounds.
const (
	minInquiryWait = 2 * time.Second
	maxInquiryWait = time.Hour
)

// Lapse applies every deadline that has passed, and hands inquire each unknown
// attempt whose turn it is to be asked about. Any number of replicas may call it at
// once: only one gets each turn. A turn that is lost in a crash comes again.
func (l *Ledger) Lapse(ctx context.Context, processors Processors, inquire func(Attempt)) error {
	for {
		keys, err := l.overdue(ctx, l.now())
		if err != nil {
			return err
		}
		lapsed, err := l.changeEach(ctx, keys, func(b *book, a *Attempt) bool { return b.lapse(a, processors) })
		for _, a := range lapsed {
			if a.State == Unknown {
				inquire(a)
			}
		}
		if err != nil || len(keys) < maxBatch {
			return err
		}
	}
}

// lapse never frees money that may have moved. It reports false if the deadline has not come, or someone came first.
func (b *book) lapse(a *Attempt, processors Processors) bool {
	switch {
	case a.Deadline.IsZero() || b.now.Before(a.Deadline):
		return false
	case b.uncharged(a, processors):
		b.withdraw(a, Expired, clockActor, "", mandate.Refuse(TokenExpired, "the attempt was still %s at %s, and nobody has charged",
			a.State, a.Deadline.UTC().Format(time.RFC3339)))
		return true
	}
	b.doubt(a, clockActor, "")
	b.scheduleInquiry(a)
	return true
}

func (b *book) scheduleInquiry(a *Attempt) {
	age := b.now.Sub(a.UnknownSince)
	wait := min(max(age, minInquiryWait), maxInquiryWait)
	if age < b.MaxUnknownAge {
		wait = min(wait, b.MaxUnknownAge-age)
	} else {
		a.Overdue = b.raise(finding{kind: UnknownTooLong, attempt: a, actor: clockActor},
			"nobody has said since %s whether %s was charged", a.UnknownSince.Format(time.RFC3339), a.Amount)
	}
	a.Deadline = b.now.Add(wait)
	b.attempts.touch(a.Key)
}
