package stripe

import (
	"testing"

	"github.com/mandated-ap2/mandated/mandate"
)

func TestStripeUnits(t *testing.T) {
	const refused = 0
	for _, c := range []struct {
		major, currency string
		want            int64
	}{
		{"214.80", "EUR", 21480},
		{"500", "JPY", 500},
		{"5", "ISK", 500},
		{"5", "MGA", 5},
		{"5.20", "MGA", refused},
		{"10.45", "HUF", 1045},
		{"800.45", "TWD", 80045},
		{"15000", "IDR", 1500000},
		{"5", "ALL", 500},
		{"5.120", "KWD", 5120},
		{"5.124", "KWD", refused},
		{"5", "UGX", refused},
		{"5", "IQD", refused},
		{"5", "CLF", refused},
	} {
		amount, err := mandate.ParseAmount(c.major, c.currency)
		if err != nil {
			t.Error(err)
			continue
		}
		if got, err := stripeUnits(amount); got != c.want || (err != nil) != (c.want == refused) {
			t.Errorf("%s is %d at Stripe, %v; want %d", amount, got, err, c.want)
		}
	}
}
