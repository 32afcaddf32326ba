package budget

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

// An Origin is the presentation with which a mandate was first accepted.
type Origin struct {
	Chain     string
	ParentIDs []string // the user's mandate first
}

// Origin returns [ErrNotFound] for a mandate that was revoked before any use.
func (l *Ledger) Origin(ctx context.Context, m *Mandate) (Origin, error) {
	return one(ctx, l, pgx.RowToAddrOfStructByPos[Origin], `
		SELECT payment_mandate, mandate_ids[:array_position(mandate_ids, $3) - 1]
		FROM events WHERE account = $1 AND seq = $2 AND $3 = ANY(mandate_ids)`, m.Account, m.FirstSeq, m.ID)
}

// A Reading is a mandate's counters after an event.
type Reading struct {
	At time.Time
	Counters
}

const (
	maxReadings = 120
	// A history of fewer than shortHistory events is read whole. A longer one is sampled, and
	// each sample looks back over at most sampleReach events for one with counters.
	shortHistory = 600
	sampleReach  = 30
)

// Spending returns how a mandate's counters moved, oldest first, and whether some moves are left out.
func (l *Ledger) Spending(ctx context.Context, m *Mandate, origin Origin) (readings []Reading, sampled bool, err error) {
	// Events are indexed by the first two mandates of their chain. For the collation, see inAccounts.
	lineage := append(slices.Clone(origin.ParentIDs), m.ID)
	level := min(len(lineage), 2)
	branch := fmt.Sprintf(`FROM events WHERE mandate_ids[%d] = $1 AND seq >= $2 AND account = $3::text COLLATE "POSIX"`, level)
	args := []any{lineage[level-1], m.FirstSeq, m.Account, len(lineage), m.ID}

	rows, err := all(ctx, l, scanReading, wholeHistory(branch), args...)
	if sampled = len(rows) == shortHistory; sampled {
		rows, err = all(ctx, l, scanReading, sampledHistory(branch), args...)
	}
	for _, row := range rows {
		if row != nil && (len(readings) == 0 || !row.same(readings[len(readings)-1].Counters)) {
			readings = append(readings, *row)
		}
	}
	return thin(readings), sampled || len(readings) > maxReadings, err
}

// ownCounters is null for an event that is not the mandate's, or has no counters.
const ownCounters = `CASE WHEN mandate_ids[$4::int] = $5 THEN data->'counters'->($4::int - 1) END`

func wholeHistory(branch string) string {
	return fmt.Sprintf(`SELECT at, %s %s ORDER BY seq LIMIT %d`, ownCounters, branch, shortHistory)
}

func sampledHistory(branch string) string {
	return fmt.Sprintf(`
		SELECT at, counters
		FROM (SELECT seq AS last %[1]s AND seq <= (SELECT last_seq FROM accounts WHERE account = $3) ORDER BY seq DESC LIMIT 1) AS span,
		     generate_series(0, %[3]d) AS step,
		     LATERAL (SELECT * FROM (SELECT at, %[2]s AS counters %[1]s AND seq <= $2 + (last - $2) * step / %[3]d ORDER BY seq DESC LIMIT %[4]d) AS near
		              WHERE counters IS NOT NULL LIMIT 1) AS sample
		ORDER BY step`, branch, ownCounters, maxReadings-1, sampleReach)
}

func scanReading(row pgx.CollectableRow) (*Reading, error) {
	var at time.Time
	var counters *Counters
	if err := row.Scan(fromTime{&at}, fromJSON{&counters}); err != nil || counters == nil {
		return nil, err
	}
	return &Reading{at, *counters}, nil
}

func (c Counters) same(other Counters) bool {
	return c.Settled == other.Settled && c.Reserved == other.Reserved && c.Uses == other.Uses
}

// thin keeps evenly spaced readings, the first and the last among them.
func thin(readings []Reading) []Reading {
	if len(readings) <= maxReadings {
		return readings
	}
	kept := make([]Reading, maxReadings)
	for i := range kept {
		kept[i] = readings[i*(len(readings)-1)/(maxReadings-1)]
	}
	return kept
}
