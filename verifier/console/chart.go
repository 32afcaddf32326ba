package console

import (
	"fmt"
	"strings"
	"time"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// Charts are drawn in a square of 100 units, which the page stretches.

// A column is one day of a volume.
type column struct {
	api.DayVolume
	X         int
	Y, Height float64
}

func columns(days []api.DayVolume) []column {
	var peak int64
	for _, day := range days {
		peak = max(peak, day.Settled.Minor)
	}
	all := make([]column, len(days))
	for i, day := range days {
		height := max(2, percent(day.Settled.Minor, peak)) // an empty day still marks its place
		all[i] = column{day, i, 100 - height, height}
	}
	return all
}

// A spendingChart is a mandate's use over time: of its budget or, if it has none, of its count of payments.
type spendingChart struct {
	Settled, Committed string // SVG paths; the second includes what is reserved
	CapY               float64
	From, To           time.Time
}

func chartOf(detail api.MandateDetail, now time.Time) *spendingChart {
	points, m := detail.Spending, detail.Mandate
	if len(points) == 0 {
		return nil
	}
	settled := func(p api.SpendingPoint) int64 { return p.Uses }
	committed, limit := settled, int64(0)
	switch {
	case m.Budget != nil:
		settled = func(p api.SpendingPoint) int64 { return p.Settled }
		committed, limit = func(p api.SpendingPoint) int64 { return p.Settled + p.Reserved }, m.Budget.Max
	case m.MaxUses != nil:
		limit = *m.MaxUses
	}
	top := limit // a late success can pass it
	for _, p := range points {
		top = max(top, committed(p))
	}
	c := &spendingChart{CapY: 100 - percent(limit, top)}
	c.From, c.To = period(points, m.ExpiresAt, now)
	c.Settled, c.Committed = c.steps(points, settled, top), c.steps(points, committed, top)
	return c
}

// period runs from the first change to the present or the expiry.
func period(points []api.SpendingPoint, expiry *time.Time, end time.Time) (from, to time.Time) {
	if expiry != nil && expiry.Before(end) {
		end = *expiry
	}
	if last := points[len(points)-1].At; end.Before(last) {
		end = last
	}
	return points[0].At, end
}

// x leaves a margin on each side, so that the first and last steps show.
func (c *spendingChart) x(at time.Time) float64 {
	const margin = 3
	return margin + percent(int64(at.Sub(c.From)), int64(c.To.Sub(c.From)))*(100-2*margin)/100
}

func (c *spendingChart) steps(points []api.SpendingPoint, value func(api.SpendingPoint) int64, top int64) string {
	var path strings.Builder
	path.WriteString("M0 100")
	for _, p := range points {
		fmt.Fprintf(&path, "H%.2fV%.2f", c.x(p.At), 100-percent(value(p), top))
	}
	return path.String() + "H100"
}
