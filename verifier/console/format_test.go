package console

import "testing"

func TestMoneyHasItsCurrencysDecimals(t *testing.T) {
	for _, c := range []struct {
		minor      int64
		code, want string
	}{
		{1038_20, "EUR", "€1,038.20"}, {4800, "JPY", "¥4,800"}, {1_250, "KWD", "KWD\u00a01.250"}, {5, "CAD", "CA$0.05"},
		{-1_50, "USD", "-$1.50"}, {1<<53 - 1, "USD", "$90,071,992,547,409.91"}, {0, "", "—"}, {1, "???", "—"},
	} {
		if got := minor(c.minor, c.code); got != c.want {
			t.Errorf("%d of %q is %q, want %q", c.minor, c.code, got, c.want)
		}
	}
}
