package mandate

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestBudgetUnits(t *testing.T) {
	for _, tc := range []struct {
		written         Decimal
		currency        string
		units           BudgetUnits
		max, maxIfMajor int64
	}{
		{"60.0", "EUR", "", 6000, 0},
		{"0.29", "EUR", "", 29, 0},
		{"19.999", "EUR", "", 1999, 0},
		{"1.5E3", "EUR", "", 150000, 0},
		{"1.0e-999", "EUR", "", 0, 0},
		{"2.345", "BHD", "", 2345, 0},
		{"700.9", "JPY", "", 700, 0},
		{"700", "JPY", "", 700, 0},
		{"60", "EUR", "", 60, 6000},
		{"6e1", "EUR", "", 60, 6000},
		{"9007199254740990", "EUR", "", MaxMinor - 1, MaxMinor},
		{"60", "EUR", MajorUnits, 6000, 0},
		{"60", "EUR", MinorUnits, 60, 0},
		{"60.9", "EUR", MinorUnits, 60, 0},
	} {
		c := newCast().setIssuer(Party{BudgetUnits: tc.units})
		token := c.close(c.open(BudgetLimit{tc.currency, tc.written}), members{"payment_amount": Amount{1, tc.currency}})
		want := Budget{Currency: tc.currency, Max: tc.max, MaxIfMajor: tc.maxIfMajor}
		if got := *must(c.assess(token)).Terms[0].Budget; got != want {
			t.Errorf("%s as %q: got %+v, want %+v", tc.written, tc.units, got, want)
		}
	}
}

func TestBudgetAsFirstUse(t *testing.T) {
	play(t, []scenario{
		{"all of it", "", paying(nil, budget("10.00"))},
		{"a cent more", BudgetExceeded, paying(nil, budget("9.99"))},
		{"only as major units", BudgetUnitsUnclear, paying(nil, budget("10"))},
		{"not even as major units", BudgetExceeded, paying(nil, budget("9"))},
		{"another currency", CurrencyMismatch, paying(nil, budget("10.00"), BudgetOf(Amount{9000, "USD"}))},
		{"negative", InvalidContent, paying(nil, budget("-1.0"))},
		{"text", InvalidContent, paying(nil, budget(`"60.0"`))},
		{"a huge exponent", InvalidContent, paying(nil, budget("1.0e999999999999"))},
		{"a huge number of digits", InvalidContent, paying(nil, budget(strings.Repeat("9", 100_000)))},
		{"too large once in minor units", InvalidContent, paying(nil, budget("9007199254740991.0"))},
		{"an agent's, under an issuer of major units", BudgetUnitsUnclear, func(c *cast) string {
			c.setIssuer(Party{BudgetUnits: MajorUnits})
			return c.close(hop(c.open(budget("60")), c.agent, c.openClaims(nil, budget("20")), nil), nil)
		}},
	})
}

func TestAnAgentsBudgetGetsTheLowerReading(t *testing.T) {
	for _, tc := range []struct {
		units   BudgetUnits
		written string
		want    Reason
	}{
		{MinorUnits, "999.0", BudgetExceeded}, {MinorUnits, "999", BudgetExceeded}, {MinorUnits, "1000.0", ""},
		{MajorUnits, "10", BudgetUnitsUnclear}, {MajorUnits, "10.0", ""}, {"", "10", BudgetUnitsUnclear},
	} {
		c := newCast().setIssuer(Party{BudgetUnits: tc.units})
		got, detail := c.verdict(c.close(hop(c.open(budget("100000")), c.agent, c.openClaims(nil, budget(tc.written)), nil), nil))
		if got != tc.want || strings.Contains(detail, "budget_units") {
			t.Errorf("%s as %q: got %q (%s), want %q and no advice on budget_units", tc.written, tc.units, got, detail, tc.want)
		}
	}
}

func TestTermsFoldToTheStrictest(t *testing.T) {
	c := newCast()
	user := c.openClaims(members{"exp": at(2 * time.Hour)}, budget("70.00"), budget("5000"), budget("80.00"),
		Recurrence{Daily, new(int64(3))}, Recurrence{Frequency: Monthly}, Recurrence{Weekly, new(int64(9))})
	sub := hop(c.root(user, nil), c.agent, c.openClaims(members{"exp": at(3 * time.Hour)}), nil)
	got := must(c.assess(c.close(sub, members{"exp": at(time.Hour)})))
	want := []Terms{
		{Budget: &Budget{Currency: "EUR", Max: 5000, MaxIfMajor: 7000}, Frequency: Monthly, MaxUses: new(int64(3)), ExpiresAt: noon.Add(2 * time.Hour)},
		{MaxUses: new(int64(1)), ExpiresAt: noon.Add(2 * time.Hour)},
	}
	if diff := cmp.Diff(want, got.Terms); diff != "" || !got.ExpiresAt.Equal(noon.Add(time.Hour)) {
		t.Errorf("expires at %s; terms differ: %s", got.ExpiresAt, diff)
	}
}

func TestTermsAgainstHistory(t *testing.T) {
	once, thrice := Terms{MaxUses: new(int64(1))}, Terms{Frequency: Daily, MaxUses: new(int64(3))}
	sixty := Terms{Budget: &Budget{Currency: "EUR", Max: 6000}}
	for name, tc := range map[string]struct {
		got  *Refusal
		want Reason
	}{
		"unused":           {once.CheckUses(0), ""},
		"used":             {once.CheckUses(1), MandateUsed},
		"the last use":     {thrice.CheckUses(2), ""},
		"one use too many": {thrice.CheckUses(3), OccurrencesExceeded},
		"no limit on uses": {sixty.CheckUses(1000), ""},
		"no budget":        {once.CheckBudget(MaxMinor, eur(1)), ""},
		"the rest":         {sixty.CheckBudget(3820, eur(2180)), ""},
		"a cent more":      {sixty.CheckBudget(3820, eur(2181)), BudgetExceeded},
		"a sum past int64": {sixty.CheckBudget(math.MaxInt64, eur(MaxMinor)), BudgetExceeded},
		"another currency": {sixty.CheckBudget(0, Amount{1, "USD"}), CurrencyMismatch},
	} {
		if (tc.got == nil) != (tc.want == "") || (tc.got != nil && tc.got.Reason != tc.want) {
			t.Errorf("%s: got %v, want %q", name, tc.got, tc.want)
		}
	}
}
