package budget

import (
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

func TestEachFrequencyFollowsTheCalendarInUTC(t *testing.T) {
	for _, c := range []struct {
		frequency mandate.Frequency
		used, due string
	}{
		{mandate.Daily, "2027-02-28", "2027-03-01"},
		{mandate.Daily, "2028-02-28", "2028-02-29"},
		{mandate.Daily, "2027-12-31", "2028-01-01"},
		{mandate.Weekly, "2027-02-25", "2027-03-04"},
		{mandate.Weekly, "2028-02-25", "2028-03-03"},
		{mandate.Biweekly, "2027-01-31", "2027-02-14"},
		{mandate.Biweekly, "2028-02-15", "2028-02-29"},
		{mandate.Monthly, "2027-01-28", "2027-02-28"},
		{mandate.Monthly, "2027-01-31", "2027-02-28"},
		{mandate.Monthly, "2028-01-30", "2028-02-29"},
		{mandate.Monthly, "2028-02-29", "2028-03-29"},
		{mandate.Monthly, "2027-03-31", "2027-04-30"},
		{mandate.Monthly, "2027-12-31", "2028-01-31"},
		{mandate.Quarterly, "2027-01-31", "2027-04-30"},
		{mandate.Quarterly, "2026-11-30", "2027-02-28"},
		{mandate.Quarterly, "2027-11-30", "2028-02-29"},
		{mandate.Annually, "2027-02-28", "2028-02-28"},
		{mandate.Annually, "2027-03-01", "2028-03-01"},
		{mandate.Annually, "2028-02-29", "2029-02-28"},
	} {
		used, err := time.Parse(time.RFC3339, c.used+"T23:30:00Z")
		if err != nil {
			t.Fatal(err)
		}
		tomorrowThere := used.In(time.FixedZone("east", 9*3600))
		if got, want := nextAllowed(c.frequency, []time.Time{tomorrowThere}).Format(time.RFC3339), c.due+"T21:30:00Z"; got != want {
			t.Errorf("%s from %s: next allowed at %s, want %s", c.frequency, c.used, got, want)
		}
	}
}

func TestAYearOfEarlyUsesGainsNothing(t *testing.T) {
	for frequency, c := range map[mandate.Frequency]struct {
		uses int
		due  string
	}{
		mandate.Daily: {366, "2028-12-31"}, mandate.Weekly: {53, "2029-01-05"}, mandate.Biweekly: {27, "2029-01-12"},
		mandate.Monthly: {12, "2028-12-29"}, mandate.Quarterly: {4, "2028-12-30"}, mandate.Annually: {2, "2029-12-31"},
	} {
		t.Run(string(frequency), func(t *testing.T) {
			w := newWorld(t)
			m := w.open(mandate.Terms{Frequency: frequency})
			w.waitTill(time.Date(2027, time.December, 31, 9, 0, 0, 0, time.UTC))
			for i := range c.uses {
				w.hold(1, m)
				next := w.counters(m).NextAllowedAt()
				if i%30 == 0 {
					w.waitTill(next.Add(-time.Microsecond))
					w.equal("retry at", w.present(w.payment(1, m), "too_soon").Attempt.Ending.RetryAt, next)
				}
				w.waitTill(next)
			}
			w.equal("next allowed at", w.time().Format(time.RFC3339), c.due+"T07:00:00Z")
		})
	}
}

func TestAReleaseRestoresTheDueThatTheOtherUsesImply(t *testing.T) {
	w := newWorld(t)
	m := w.open(mandate.Terms{Frequency: mandate.Daily})
	wantNext := func(hours time.Duration) {
		t.Helper()
		w.equal("next allowed at", w.counters(m).NextAllowedAt(), start.Add(hours*time.Hour))
	}
	first := w.hold(1, m)
	w.wait(22 * time.Hour)
	early := w.hold(1, m)
	wantNext(46)
	w.cancel(first, ok)
	wantNext(44)
	w.report(first, paid("pay-1"), Conflicting)
	wantNext(46)
	w.cancel(early, ok)
	wantNext(22)
	w.wait(78 * time.Hour)
	w.hold(1, m)
	wantNext(122) // missed days are not saved up

	once := w.open(mandate.Terms{Frequency: mandate.Annually})
	w.cancel(w.hold(1, once), ok)
	w.equal("next allowed at", w.counters(once).NextAllowedAt(), time.Time{})
	w.hold(1, once)
}

func TestRetryAtSuitsEveryMandateOfTheChain(t *testing.T) {
	w := newWorld(t)
	chain := []open{w.open(mandate.Terms{Frequency: mandate.Daily}), w.open(mandate.Terms{Frequency: mandate.Weekly}), w.open(mandate.Terms{Frequency: mandate.OnDemand})}
	w.hold(1, chain...)
	w.equal("retry at", w.present(w.payment(1, chain...), "too_soon").Attempt.Ending.RetryAt, start.Add(7*day-2*time.Hour))
}
