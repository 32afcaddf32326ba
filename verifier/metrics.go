package verifier

import (
	"context"
	"net/http"
	"time"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// An Answer is the kind of reply that a presentation got.
type Answer string

// The answers that [Config.Answered] is told of.
const (
	Accepted  Answer = "accepted"
	InReview  Answer = "review"
	Resent    Answer = "resent"
	Refused   Answer = "refused"
	Undecided Answer = "undecided" // a conflict, an outage, a pause or any other error
)

// answerOf gives a reason only from our own fixed set, so that it can label a metric.
func answerOf(decision *api.Decision, err error) (_ Answer, reason string) {
	switch {
	case err != nil:
		problem := ProblemOf(err)
		if problem.Status == http.StatusUnprocessableEntity {
			return Refused, problem.Reason
		}
		return Undecided, problem.Reason
	case decision.Resent:
		return Resent, ""
	case decision.Attempt.State == string(budget.Review):
		return InReview, ""
	}
	return Accepted, ""
}

// LedgerStats returns the counts of this replica's writer. It needs no database.
func (s *Service) LedgerStats() budget.Stats { return s.ledger.Stats() }

// maxExceptionsCounted bounds the cost of [Service.Vitals].
const maxExceptionsCounted = 10_000

// Vitals are what an operator watches in the database. Every replica reads the same ones.
type Vitals struct {
	Paused         bool
	OldestHold     map[budget.State]time.Duration // since its presentation; 0 for a state that has none
	Unknown        int64
	OpenExceptions int64 // up to 10,000
	LogLag         time.Duration
}

// Vitals reads them at a cost that does not grow with the ledger. With an error, none is valid.
func (s *Service) Vitals(ctx context.Context) (v Vitals, err error) {
	if v.Paused, err = s.ledger.Paused(ctx); err != nil {
		return Vitals{}, err
	}
	if v.OldestHold, err = s.oldestHolds(ctx); err != nil {
		return Vitals{}, err
	}
	if v.Unknown, err = s.countUnknown(ctx); err != nil {
		return Vitals{}, err
	}
	if v.OpenExceptions, err = s.ledger.CountOpenExceptions(ctx, "", maxExceptionsCounted); err != nil {
		return Vitals{}, err
	}
	v.LogLag, err = s.LogLag(ctx)
	return v, err
}

func (s *Service) oldestHolds(ctx context.Context) (map[budget.State]time.Duration, error) {
	ages := map[budget.State]time.Duration{budget.Review: 0, budget.Pending: 0, budget.Submitted: 0, budget.Unknown: 0}
	for state := range ages {
		oldest, err := s.ledger.Oldest(ctx, "", 1, state)
		if err != nil {
			return nil, err
		}
		if len(oldest) > 0 {
			ages[state] = max(0, s.Now().Sub(oldest[0].CreatedAt))
		}
	}
	return ages, nil
}

func (s *Service) countUnknown(ctx context.Context) (count int64, err error) {
	totals, err := s.ledger.Totals(ctx, "", s.Now())
	for _, total := range totals {
		if total.State == budget.Unknown {
			count += total.Count
		}
	}
	return count, err
}
