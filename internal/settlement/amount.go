package settlement

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/mandated-ap2/mandated/mandate"
)

// notations has, for each decimal mark, a number's whole part and its fraction.
// Groups of two are India's, as in 1,23,456.
var notations = map[string]*regexp.Regexp{
	".": regexp.MustCompile(`^(\d+|[1-9]\d{0,2}(?:[,'’\pZ]\d{2,3})*[,'’\pZ]\d{3})(?:\.(\d+))?$`),
	",": regexp.MustCompile(`^(\d+|[1-9]\d{0,2}(?:[.'’\pZ]\d{3})+)(?:,(\d+))?$`),
}

// parseAmount returns a cell's size in minor units, and its sign.
func (f Format) parseAmount(cell, currency string) (amount mandate.Amount, negative bool, err error) {
	amount.Currency = strings.ToUpper(currency)
	if !mandate.ValidCurrency(amount.Currency) {
		return amount, false, fmt.Errorf("the currency %.80q is not an ISO 4217 code such as EUR", currency)
	}
	number, negative := unsigned(strings.Replace(cell, amount.Currency, "", 1))
	plain, err := f.plain(number)
	switch {
	case err != nil:
		return amount, false, fmt.Errorf("the amount %.80q %w", cell, err)
	case f.Unit == "major":
		amount, err = mandate.ParseAmount(plain, amount.Currency)
	default:
		if amount.Minor, err = strconv.ParseInt(plain, 10, 64); err != nil || amount.Minor > mandate.MaxMinor {
			err = fmt.Errorf("the amount %.80q is not a whole number of minor units, up to %d: check --unit", cell, mandate.MaxMinor)
		}
	}
	return amount, negative, err
}

// unsigned strips a currency symbol, and a sign in any of the forms -1, 1- and (1).
func unsigned(cell string) (number string, negative bool) {
	number = strings.TrimFunc(cell, func(r rune) bool {
		minus := strings.ContainsRune("-−()", r)
		negative = negative || minus
		return minus || r == '+' || unicode.IsSpace(r) || unicode.Is(unicode.Sc, r)
	})
	return number, negative
}

// plain rewrites a number with a decimal point, no grouping and no zeros at the end of its fraction.
func (f Format) plain(number string) (string, error) {
	point, comma := f.reading(number, "."), f.reading(number, ",")
	switch {
	case point == "" && comma == "" && spoilt.MatchString(number):
		return "", errors.New("may have lost digits in a spreadsheet: format that column as a plain number")
	case point == "" && comma == "" && f.Decimal != "":
		return "", fmt.Errorf("is not a number with the decimal mark %q", f.Decimal)
	case point == "" && comma == "":
		return "", errors.New("is not a number such as 38.20 or 38,20")
	case point == "":
		return comma, nil
	case comma != "" && comma != point:
		return "", fmt.Errorf("could be %s or %s: give --decimal . for the first, or --decimal , for the second", point, comma)
	}
	return point, nil
}

// reading is blank if the number cannot have that decimal mark.
func (f Format) reading(number, mark string) string {
	if f.Decimal != "" && f.Decimal != mark {
		return ""
	}
	parts := notations[mark].FindStringSubmatch(number)
	if parts == nil {
		return ""
	}
	whole := strings.Join(strings.FieldsFunc(parts[1], func(r rune) bool { return !unicode.IsDigit(r) }), "")
	return strings.TrimSuffix(whole+"."+strings.TrimRight(parts[2], "0"), ".")
}
