package budget

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/mandated-ap2/mandated/mandate"
)

// A Charge is the part of an attempt that a settlement file can confirm. It is cheap to read in bulk.
type Charge struct {
	FoundBy   string // the name or payment id that was looked up
	AttemptID string
	CreatedAt time.Time
	State     State
	Amount    mandate.Amount
	PayeeID   string
	Processor string
	PaymentID string
}

const chargeColumns = `id, created_at, state, amount, currency, payee_id, processor, payment_id`

func scanCharge(row pgx.CollectableRow) (*Charge, error) {
	var c Charge
	return &c, row.Scan(&c.FoundBy, &c.AttemptID, fromTime{&c.CreatedAt}, (*string)(&c.State),
		&c.Amount.Minor, &c.Amount.Currency, &c.PayeeID, &c.Processor, &c.PaymentID)
}

// Each OFFSET 0 keeps the planner to one index look-up a key. Without the inner one
// it could read all of a processor's attempts in search of a payment id.
const (
	chargesByName = `
SELECT key, found.* FROM unnest($1::text[]) AS key,
LATERAL (SELECT account, attempt_id FROM attempt_routes WHERE name = key OFFSET 0) AS route,
LATERAL (SELECT ` + chargeColumns + ` FROM attempts WHERE account = route.account AND id = route.attempt_id OFFSET 0) AS found
WHERE processor IN ($2, '')`
	chargesByPayment = `
SELECT key, found.* FROM unnest($1::text[]) AS key, LATERAL (
    SELECT * FROM (SELECT ` + chargeColumns + ` FROM attempts WHERE payment_id = key AND payment_id <> '' OFFSET 0) AS paid
    WHERE processor IN ($2, '') LIMIT 10) AS found`
)

// ChargesNamed finds attempts by id or any form of reference, among those of a processor and those of none.
func (l *Ledger) ChargesNamed(ctx context.Context, processor string, names []string) ([]*Charge, error) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.HasPrefix(name, orderPrefix) })
	return l.findCharges(ctx, chargesByName, processor, names)
}

// ChargesPaidAs is [Ledger.ChargesNamed] for payment ids. It finds at most ten attempts for each.
func (l *Ledger) ChargesPaidAs(ctx context.Context, processor string, paymentIDs []string) ([]*Charge, error) {
	return l.findCharges(ctx, chargesByPayment, processor, paymentIDs)
}

func (l *Ledger) findCharges(ctx context.Context, sql, processor string, keys []string) ([]*Charge, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	return all(ctx, l, scanCharge, sql, keys, processor)
}

type chargePosition struct {
	CreatedAt time.Time `json:"t"`
	AttemptID string    `json:"i"`
}

// Charges lists a processor's attempts of a period, oldest first. From is included, to is not.
func (l *Ledger) Charges(ctx context.Context, processor string, from, to time.Time, page Page) ([]*Charge, string, error) {
	last := chargePosition{CreatedAt: from}
	if err := page.Position(&last); err != nil {
		return nil, "", err
	}
	position := func(c *Charge) chargePosition { return chargePosition{c.CreatedAt, c.AttemptID} }
	return list(ctx, l, page, scanCharge, position, `
		SELECT '', `+chargeColumns+` FROM attempts
		WHERE processor = $1 AND processor <> '' AND created_at >= $2 AND created_at < $4 AND (created_at > $2 OR id > $3)
		ORDER BY created_at, id`, []any{processor, last.CreatedAt, last.AttemptID, to})
}
