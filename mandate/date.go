package mandate

import (
	"fmt"
	"time"
)

// Date is an ISO 8601 date of a mandate: an instant, or a whole day in UTC.
type Date struct {
	Time     time.Time // the instant, or the start of the day
	WholeDay bool
}

// A layout with no zone parses as UTC, and one with seconds takes their fraction too.
var instantLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05",
	"2006-01-02T15:04Z07:00", "2006-01-02T15:04Z0700", "2006-01-02T15:04",
}

// ParseDate reads "2027-04-30", "2027-04-30T18:00:00+02:00" (or +0200), or a time with no zone, which is UTC.
func ParseDate(text string) (Date, error) {
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return Date{Time: day, WholeDay: true}, nil
	}
	for _, layout := range instantLayouts {
		if instant, err := time.Parse(layout, text); err == nil {
			return Date{Time: instant.UTC()}, nil
		}
	}
	return Date{}, fmt.Errorf("%s is not a date such as 2027-04-30 or 2027-04-30T18:00:00Z", quote(text))
}

// String returns the date as a mandate spells it.
func (d Date) String() string {
	if d.WholeDay {
		return d.Time.UTC().Format(time.DateOnly)
	}
	return d.Time.UTC().Format(time.RFC3339Nano)
}

// MarshalText implements [encoding.TextMarshaler].
func (d Date) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler] with [ParseDate].
func (d *Date) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDate(string(text))
	return err
}

// last is the final instant that the date covers.
func (d Date) last() time.Time {
	if d.WholeDay {
		return d.Time.Add(24*time.Hour - time.Nanosecond)
	}
	return d.Time
}

// endOfTime is the latest time kept, early enough that a deadline counted from it has an RFC 3339 form.
var endOfTime = time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC)

func (d Date) validate() error {
	if d.Time.Year() < 1 || d.Time.After(endOfTime) {
		return fmt.Errorf("%s is outside the years 1 to 9998", d)
	}
	return nil
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// earliest returns the earlier of two deadlines, where zero means none.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
