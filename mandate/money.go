package mandate

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/bojanz/currency"
)

// MaxMinor is the largest amount, 2^53-1: the last integer that every JSON reader holds exactly.
const MaxMinor = 1<<53 - 1

// Amount is money in the minor units of an ISO 4217 currency.
type Amount struct {
	Minor    int64  `json:"amount"`
	Currency string `json:"currency"`
}

// ValidCurrency reports whether code is an ISO 4217 currency that has a minor unit.
func ValidCurrency(code string) bool {
	_, ok := currency.GetDigits(code)
	return ok
}

func validateCurrency(code string) error {
	if !ValidCurrency(code) {
		return fmt.Errorf("currency %s is not an ISO 4217 code such as EUR", quote(code))
	}
	return nil
}

// exponent is the number of decimals of a currency; 0 for an unknown one.
func exponent(code string) int {
	digits, _ := currency.GetDigits(code)
	return int(digits)
}

var plainDecimal = regexp.MustCompile(`^\d+(\.\d+)?$`)

// ParseAmount reads major units such as "38.20" exactly. More decimals than the currency has are an error.
func ParseAmount(major, currency string) (Amount, error) {
	if err := validateCurrency(currency); err != nil {
		return Amount{}, err
	}
	if !plainDecimal.MatchString(major) {
		return Amount{}, fmt.Errorf("amount %s is not a number such as 38.20", quote(major))
	}
	if _, fraction, _ := strings.Cut(major, "."); len(fraction) > exponent(currency) {
		return Amount{}, fmt.Errorf("amount %s has too many decimals: %s has %d", quote(major), currency, exponent(currency))
	}
	minor, err := Decimal(major).scaled(exponent(currency))
	if err != nil {
		return Amount{}, fmt.Errorf("amount %w", err)
	}
	return Amount{Minor: minor, Currency: currency}, nil
}

// Validate reports whether the amount can be paid: 1 to [MaxMinor] of a known currency.
func (a Amount) Validate() error {
	if a.Minor < 1 || a.Minor > MaxMinor {
		return fmt.Errorf("amount %d is not between 1 and %d minor units", a.Minor, MaxMinor)
	}
	return validateCurrency(a.Currency)
}

// Major returns the amount in major units with all the currency's decimals, such as "38.20".
func (a Amount) Major() string {
	digits, decimals, sign := strconv.FormatInt(a.Minor, 10), exponent(a.Currency), ""
	if decimals == 0 {
		return digits
	}
	if a.Minor < 0 {
		sign, digits = "-", digits[1:]
	}
	digits = strings.Repeat("0", max(0, decimals+1-len(digits))) + digits
	point := len(digits) - decimals
	return sign + digits[:point] + "." + digits[point:]
}

// String returns the amount as people read it, such as "EUR 38.20".
func (a Amount) String() string { return a.Currency + " " + a.Major() }
