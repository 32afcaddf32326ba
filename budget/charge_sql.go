package budget

import (
	"cmp"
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

// Each ORDER BY keeps the planner to one index look-up a key. No index serves
// the nullif, so it cannot read all of a processor's attempts in search of one.
const (
	chargesByKey = `
SELECT key.name, found.* FROM unnest($1::text[], $2::text[], $3::text[]) AS key(account, id, name),
LATERAL (SELECT ` + chargeColumns + ` FROM attempts WHERE account = key.account AND id = key.id ORDER BY id) AS found
WHERE nullif(processor, $4) IS NULL OR processor = ''`
	chargesByPayment = `
SELECT key, found.* FROM unnest($1::text[]) AS key,
LATERAL (SELECT ` + chargeColumns + ` FROM attempts WHERE payment_id = key AND payment_id <> '' ORDER BY payment_id) AS found
WHERE nullif(processor, $2) IS NULL OR processor = '' LIMIT $3`
)

// ChargesNamed finds attempts by id or any form of reference, among those of a processor and those of none.
func (l *Ledger) ChargesNamed(ctx context.Context, processor string, names []string) ([]*Charge, error) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.HasPrefix(name, orderPrefix) })
	if len(names) == 0 {
		return nil, nil
	}
	routes, err := all(ctx, l, scanRoute, selectRoutes, names)
	if len(routes) == 0 {
		return nil, err
	}
	return all(ctx, l, scanCharge, chargesByKey, append(routeColumns(routes), processor)...)
}

// ChargesPaidAs is [Ledger.ChargesNamed] for payment ids. Of an id that more than ten attempts share, it may find only ten.
func (l *Ledger) ChargesPaidAs(ctx context.Context, processor string, paymentIDs []string) ([]*Charge, error) {
	if len(paymentIDs) == 0 {
		return nil, nil
	}
	limit := 10 * len(paymentIDs)
	found, err := all(ctx, l, scanCharge, chargesByPayment, paymentIDs, processor, limit)
	if len(found) < limit || len(paymentIDs) == 1 {
		return found, err
	}
	// One id's many attempts may have crowded out the others'.
	first, err1 := l.ChargesPaidAs(ctx, processor, paymentIDs[:len(paymentIDs)/2])
	second, err2 := l.ChargesPaidAs(ctx, processor, paymentIDs[len(paymentIDs)/2:])
	return append(first, second...), cmp.Or(err1, err2)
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
