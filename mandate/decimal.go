package mandate

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Decimal is a JSON number as it was written. The spelling matters: a budget
// of 60.0 is in major units, and one of 60 may not be.
type Decimal string

// MarshalJSON writes the number unchanged.
func (d Decimal) MarshalJSON() ([]byte, error) { return []byte(d), nil }

// UnmarshalJSON keeps the text of a JSON number.
func (d *Decimal) UnmarshalJSON(data []byte) error {
	if jsontext.Value(data).Kind() != '0' {
		return errors.New("want a number")
	}
	*d = Decimal(data)
	return nil
}

// The bounds on digits and exponent keep 1e999999999 as cheap to refuse as any other text.
const maxDecimalBytes = 64

var decimalParts = regexp.MustCompile(`^(\d+)(?:\.(\d+))?(?:[eE]([+-]?\d{1,3}))?$`)

// scaled returns d × 10^shift, rounded down, by moving the decimal point.
func (d Decimal) scaled(shift int) (int64, error) {
	if len(d) > maxDecimalBytes {
		return 0, fmt.Errorf("%s is longer than %d characters", quote(string(d)), maxDecimalBytes)
	}
	parts := decimalParts.FindStringSubmatch(string(d))
	if parts == nil {
		return 0, fmt.Errorf("%s is not a number from 0 to %d minor units", quote(string(d)), MaxMinor)
	}
	power, _ := strconv.Atoi(parts[3]) // 0 if there is no exponent
	digits, point := parts[1]+parts[2], max(0, len(parts[1])+power+shift)
	digits += strings.Repeat("0", max(0, point-len(digits)))
	whole, err := strconv.ParseInt("0"+digits[:point], 10, 64)
	if err != nil || whole > MaxMinor {
		return 0, fmt.Errorf("%s is more than %d minor units", d, MaxMinor)
	}
	return whole, nil
}

func (d Decimal) hasPoint() bool { return strings.Contains(string(d), ".") }
