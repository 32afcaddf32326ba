package verifier

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

const (
	foldInterval = time.Second

	overviewDay       = 24 * time.Hour
	overviewDays      = 30
	overviewRows      = 8
	maxExceptionCount = 1000
)

// Overview says how the service stands or, for a confined key, its account.
func (s *Service) Overview(ctx context.Context, caller Caller) (api.Overview, error) {
	from := s.config.Now().UTC().Truncate(overviewDay).AddDate(0, 0, 1-overviewDays)
	totals, err := s.ledger.Totals(ctx, caller.Account, from)
	if err != nil {
		return api.Overview{}, err
	}
	o := overviewOf(totals, from)
	if o.Paused, err = s.ledger.Paused(ctx); err != nil {
		return api.Overview{}, err
	}
	if err := s.addHolds(ctx, caller, &o); err != nil {
		return api.Overview{}, err
	}
	err = s.addExceptions(ctx, caller, &o)
	return o, err
}

func (s *Service) addHolds(ctx context.Context, caller Caller, o *api.Overview) error {
	holds, err := s.ledger.Oldest(ctx, caller.Account, overviewRows, budget.Review, budget.Pending, budget.Submitted, budget.Unknown)
	if err != nil {
		return err
	}
	reviews, err := s.ledger.Oldest(ctx, caller.Account, overviewRows, budget.Review)
	o.OldestHolds, o.Reviews = views(holds, attemptView), views(reviews, attemptView)
	return err
}

func (s *Service) addExceptions(ctx context.Context, caller Caller, o *api.Overview) error {
	open, err := s.Exceptions(ctx, caller, api.ExceptionQuery{Open: new(true), Page: api.Page{Limit: new(overviewRows)}})
	if err != nil {
		return err
	}
	count, err := s.ledger.CountOpenExceptions(ctx, caller.Account, maxExceptionCount+1)
	o.Exceptions, o.ExceptionCount, o.MoreExceptions = open.Exceptions, min(count, maxExceptionCount), count > maxExceptionCount
	return err
}

// overviewOf takes totals in order of name.
func overviewOf(totals []budget.Total, from time.Time) api.Overview {
	o := api.Overview{From: from}
	for _, t := range totals {
		switch t.State {
		case budget.Refused:
			countRefusals(&o, t)
			continue
		case budget.Review:
			o.ReviewCount += t.Count
		case budget.Unknown:
			o.Unknown += t.Count
		}
		countVolume(&o, t)
	}
	slices.SortStableFunc(o.Refusals, func(a, b api.RefusalCount) int { return cmp.Compare(b.Count, a.Count) })
	return o
}

func countRefusals(o *api.Overview, t budget.Total) {
	if n := len(o.Refusals); n == 0 || o.Refusals[n-1].Reason != t.Name {
		o.Refusals = append(o.Refusals, api.RefusalCount{Reason: t.Name})
	}
	o.Refusals[len(o.Refusals)-1].Count += t.Count
}

func countVolume(o *api.Overview, t budget.Total) {
	if n := len(o.Volumes); n == 0 || o.Volumes[n-1].Currency != t.Name {
		o.Volumes = append(o.Volumes, emptyVolume(t.Name, o.From))
	}
	v := &o.Volumes[len(o.Volumes)-1]
	add := func(sum *mandate.Amount, count *int64) {
		sum.Minor, *count = min(sum.Minor+t.Minor, mandate.MaxMinor), *count+t.Count
	}
	if t.State.Holds() {
		add(&v.Held, &v.HeldCount)
		return
	}
	// Another replica's clock may have passed midnight before ours.
	day := &v.Days[min(int(t.Day.Sub(o.From)/overviewDay), overviewDays-1)]
	add(&day.Settled, &day.Count)
	add(&v.Settled, &v.SettledCount)
}

func emptyVolume(currency string, from time.Time) api.Volume {
	nothing := mandate.Amount{Currency: currency}
	v := api.Volume{Currency: currency, Settled: nothing, Held: nothing}
	for day := range overviewDays {
		v.Days = append(v.Days, api.DayVolume{Day: from.AddDate(0, 0, day), Settled: nothing})
	}
	return v
}
