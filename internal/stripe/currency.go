package stripe

import (
	"fmt"

	"github.com/bojanz/currency"

	"github.com/mandated-ap2/mandated/mandate"
)

// stripeUnits converts ISO 4217 minor units to Stripe's exactly, or not at all.
func stripeUnits(a mandate.Amount) (int64, error) {
	decimals, step, known := stripeFormat(a.Currency)
	if !known {
		return 0, fmt.Errorf("it is not certain in which units Stripe counts %s", a.Currency)
	}
	ours, _ := currency.GetDigits(a.Currency)
	scaled, divisor := a.Minor*powersOfTen[decimals], powersOfTen[ours] // at most 2^53 times 1000, which fits
	if scaled%(divisor*step) != 0 {
		return 0, fmt.Errorf("%s is finer than Stripe can charge", a)
	}
	return scaled / divisor, nil
}

var powersOfTen = [...]int64{1, 10, 100, 1000, 10000}

// stripeFormat returns the decimals in which Stripe counts a currency, and what an amount must be a multiple of.
func stripeFormat(code string) (decimals int, step int64, known bool) {
	switch code {
	case "BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA", "PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF":
		return 0, 1, true
	case "ISK":
		return 2, 100, true
	case "BHD", "JOD", "KWD", "OMR", "TND":
		return 3, 10, true
	}
	// This leaves out UGX, where a wrong guess would charge a hundredfold.
	ours, _ := currency.GetDigits(code)
	return 2, 1, ours == 2
}
