package inspect

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
)

func TestEachPartOfAChainIsNamed(t *testing.T) {
	cast := fixtures.NewCast(time.Now)
	open := cast.Wallet.Credential("customer-7").Open(fixtures.Budget(fixtures.EUR("60.00")))
	closed := cast.Agent.With(fixtures.BoundTo(cast.Agent)).Close(open, cast.Merchant.Bill(fixtures.EUR("1.00")))
	token, err := Read(cast.Agent.BindKey(closed))
	if err != nil {
		t.Fatal(err)
	}
	var kinds []string
	for _, part := range token.Parts {
		kinds = append(kinds, part.Kind)
	}
	if want := []string{"user credential", "open Payment Mandate", "closed Payment Mandate", "key binding"}; !slices.Equal(kinds, want) {
		t.Errorf("got %q, want %q", kinds, want)
	}
	if got, want := token.References.SDHash, fixtures.Reference(closed); got != want {
		t.Errorf("the reference is %s, want %s", got, want)
	}
}

func TestNamesAndValuesCannotDriveATerminal(t *testing.T) {
	token, err := Read(fixtures.NewCast(time.Now).Wallet.With(fixtures.Set("\x1b[2J\nVALID", "\u009b31m")).Open())
	if err != nil {
		t.Fatal(err)
	}
	if got, want := token.String(), `\u001b[2J\u000aVALID: "\u009b31m"`; !strings.Contains(got, want) {
		t.Errorf("%s is not in\n%s", want, got)
	}
}

func TestLongPathsAreRefused(t *testing.T) {
	_, err := Read(fixtures.NewCast(time.Now).Wallet.With(fixtures.Set(strings.Repeat("a", maxPointer), 1)).Open())
	if err == nil || !strings.Contains(err.Error(), "longer than 512 bytes") {
		t.Errorf("got %v", err)
	}
}

func TestABudgetIsShownAsItIsRead(t *testing.T) {
	budget := place{currency: "EUR", inBudget: true}
	for number, want := range map[string]string{
		"60.0":  " (EUR 60.0, unless the issuer's budget_units is minor)",
		"60":    " (EUR 0.60, unless the issuer's budget_units is major)",
		"6.0e1": "",
	} {
		if got := budget.meaning("max", number); got != want {
			t.Errorf("%s: got %q, want %q", number, got, want)
		}
	}
}
