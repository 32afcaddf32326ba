package budget

import (
	"context"

	"github.com/jackc/pgx/v5"
)

const selectMandates = `
SELECT account, id, root_id, revoked, settled, reserved, uses, late_settled, late_uses, details FROM mandates`

func scanMandate(row pgx.CollectableRow) (*Mandate, error) {
	var m Mandate
	return &m, row.Scan(&m.Account, &m.ID, &m.RootID, &m.Revoked, &m.Settled, &m.Reserved, &m.Uses,
		&m.LateSettled, &m.LateUses, fromJSON{&m.MandateDetails})
}

var mandatesByKey = forEachKey("text", selectMandates+` WHERE account = key.account AND id = key.id ORDER BY id`)

func (tx *transaction) loadMandates() {
	mandates := &tx.book.mandates
	if keys := mandates.takeWanted(); len(keys) > 0 {
		query(tx, mandatesByKey, keyColumns(keys), scanMandate, func(m *Mandate) { mandates.put(m.Key, m) })
	}
}

const (
	insertMandates = `
INSERT INTO mandates (account, id, root_id, revoked, budget_max, settled, reserved, max_uses, uses, late_settled, late_uses, details)
SELECT unnest($1::text[]), unnest($2::text[]), unnest($3::text[]), unnest($4::boolean[]), unnest($5::bigint[]),
       unnest($6::bigint[]), unnest($7::bigint[]), unnest($8::bigint[]), unnest($9::bigint[]), unnest($10::bigint[]),
       unnest($11::bigint[]), unnest($12::json[])`
	updateMandates = `
ON CONFLICT (account, id) DO UPDATE
SET revoked = excluded.revoked, settled = excluded.settled, reserved = excluded.reserved, uses = excluded.uses,
    late_settled = excluded.late_settled, late_uses = excluded.late_uses, details = excluded.details`
)

func (tx *transaction) storeMandates() {
	store(tx, &tx.book.mandates, insertMandates, updateMandates, func(rows []*Mandate) []any {
		return []any{
			column(rows, func(m *Mandate) string { return m.Account }),
			column(rows, func(m *Mandate) string { return m.ID }),
			column(rows, func(m *Mandate) string { return m.RootID }),
			column(rows, func(m *Mandate) bool { return m.Revoked }),
			column(rows, (*Mandate).budgetMax),
			column(rows, func(m *Mandate) int64 { return m.Settled }),
			column(rows, func(m *Mandate) int64 { return m.Reserved }),
			column(rows, func(m *Mandate) *int64 { return m.Terms.MaxUses }),
			column(rows, func(m *Mandate) int64 { return m.Uses }),
			column(rows, func(m *Mandate) int64 { return m.LateSettled }),
			column(rows, func(m *Mandate) int64 { return m.LateUses }),
			column(rows, func(m *Mandate) string { return toJSON(&m.MandateDetails) }),
		}
	})
}

// Mandate returns an open mandate that has been accepted or revoked.
func (l *Ledger) Mandate(ctx context.Context, id string) (Mandate, error) {
	owner, err := one(ctx, l, scanKey, `SELECT account, id FROM mandate_routes WHERE id = $1`, id)
	if err != nil {
		return Mandate{}, err
	}
	return followRoute(ctx, l, scanMandate, selectMandates, owner)
}

// Mandates lists an account's mandates by id. With a client, it lists those that the client presented.
func (l *Ledger) Mandates(ctx context.Context, account, client string, page Page) ([]*Mandate, string, error) {
	var after string
	if err := page.Position(&after); err != nil {
		return nil, "", err
	}
	var where conditions
	where.add(`account = %s AND id > %s`, account, after)
	if client != "" {
		where.add(`(details->'clients')::jsonb ? %s`, client)
	}
	return list(ctx, l, page, scanMandate, func(m *Mandate) string { return m.ID },
		selectMandates+` WHERE `+where.String()+` ORDER BY id`, where.args)
}
