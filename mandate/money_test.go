package mandate

import (
	"math/big"
	"testing"
)

func TestAmountsAsText(t *testing.T) {
	for text, amount := range map[string]Amount{"EUR 38.20": eur(3820), "EUR 0.05": eur(5), "JPY 500": {500, "JPY"}, "KWD 1.234": {1234, "KWD"}} {
		if got, err := ParseAmount(text[4:], text[:3]); got != amount || err != nil || amount.String() != text {
			t.Errorf("%s is read as %#v (%v), and written as %s", text, got, err, amount)
		}
	}
	if got := eur(-5).String(); got != "EUR -0.05" {
		t.Errorf("got %s", got)
	}
	for _, text := range []string{"EUR 1.234", "JPY 1.0", "EUR -1", "EUR 1e2", "EUR 1,00", "EUR .5", "EUR ", "XXX 1", "EUR 90071992547409.92"} {
		if got, err := ParseAmount(text[4:], text[:3]); err == nil {
			t.Errorf("%s is read as %s", text, got)
		}
	}
}

func FuzzDecimalAgreesWithRationals(f *testing.F) {
	for _, seed := range []string{"0", "60.0", "0.29", "1e2", "12.345E-1", "90071992547409.91", "90071992547409.92", "1e999", "-1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := Decimal(text).scaled(2)
		if len(text) > maxDecimalBytes || !decimalParts.MatchString(text) {
			if err == nil {
				t.Fatalf("%q is read as %d", text, got)
			}
			return
		}
		exact, _ := new(big.Rat).SetString(text)
		exact.Mul(exact, big.NewRat(100, 1))
		want := new(big.Int).Quo(exact.Num(), exact.Denom())
		if fits := want.Cmp(big.NewInt(MaxMinor)) <= 0; fits != (err == nil) || (fits && want.Int64() != got) {
			t.Fatalf("%q: got %d (%v), want %s", text, got, err, want)
		}
	})
}

func FuzzAmount(f *testing.F) {
	for _, seed := range [][2]string{{"38.20", "EUR"}, {"500", "JPY"}, {"01.234", "KWD"}, {"90071992547409.91", "USD"}, {"1", ""}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, major, code string) {
		amount, err := ParseAmount(major, code)
		if err != nil {
			return
		}
		exact, _ := new(big.Rat).SetString(major)
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent(code))), nil)
		if exact.Cmp(new(big.Rat).SetFrac(big.NewInt(amount.Minor), unit)) != 0 || amount.Minor > MaxMinor || len(amount.Currency) != 3 {
			t.Fatalf("%q %q is read as %#v", code, major, amount)
		}
		if again, err := ParseAmount(amount.Major(), code); again != amount || err != nil {
			t.Fatalf("%s is read back as %s (%v)", amount, again, err)
		}
	})
}

func FuzzDateRoundTrip(f *testing.F) {
	for _, seed := range []string{"2028-02-29", "2027-04-30T18:00:00.5+02:00", "2027-04-30T18:00", "2027-02-29"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		date, err := ParseDate(text)
		if err != nil || date.validate() != nil {
			return
		}
		if again, err := ParseDate(date.String()); err != nil || !again.Time.Equal(date.Time) || again.WholeDay != date.WholeDay {
			t.Fatalf("%q is read as %s, and that as %s (%v)", text, date, again, err)
		}
	})
}
