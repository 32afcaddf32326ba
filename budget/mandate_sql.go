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

func (tx *transaction) loadMandates() {
	mandates := &tx.book.mandates
	if keys := mandates.takeWanted(); len(keys) > 0 {
		query(tx, selectMandates+` JOIN unnest($1::text[], $2::text[]) AS wanted(account, id) USING (account, id)`,
			keyColumns(keys), scanMandate, func(m *Mandate) { mandates.put(m.Key, m) })
	}
}

const mandateRows = `
unnest($1::text[], $2::text[], $3::text[], $4::boolean[], $5::bigint[], $6::bigint[], $7::bigint[],
       $8::bigint[], $9::bigint[], $10::bigint[], $11::bigint[], $12::json[])
AS new(account, id, root_id, revoked, budget_max, settled, reserved, max_uses, uses, late_settled, late_uses, details)`

func (tx *transaction) storeMandates() {
	tx.writeMandates(inserted, `
		INSERT INTO mandates (account, id, root_id, revoked, budget_max, settled, reserved, max_uses, uses, late_settled, late_uses, details)
		SELECT * FROM `+mandateRows)
	tx.writeMandates(updated, `
		UPDATE mandates SET revoked = new.revoked, settled = new.settled, reserved = new.reserved, uses = new.uses,
			late_settled = new.late_settled, late_uses = new.late_uses, details = new.details
		FROM `+mandateRows+` WHERE mandates.account = new.account AND mandates.id = new.id`)
}

func (tx *transaction) writeMandates(how edit, sql string) {
	if rows := tx.book.mandates.changed(how); len(rows) > 0 {
		tx.next.Queue(sql,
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
			column(rows, func(m *Mandate) string { return toJSON(&m.MandateDetails) }))
	}
}

// Mandate returns an open mandate that has been accepted or revoked.
func (l *Ledger) Mandate(ctx context.Context, id string) (Mandate, error) {
	owner, err := one(ctx, l, scanKey, `SELECT account, id FROM mandate_routes WHERE id = $1`, id)
	if err != nil {
		return Mandate{}, err
	}
	return one(ctx, l, scanMandate, selectMandates+` WHERE account = $1 AND id = $2`, owner.Account, id)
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
