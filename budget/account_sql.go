package budget

import (
	"context"

	"github.com/jackc/pgx/v5"
)

const selectAccounts = `SELECT account, settings, settings_seq, last_seq, unknown FROM accounts`

func scanAccount(row pgx.CollectableRow) (*Account, error) {
	var a Account
	return &a, row.Scan(&a.ID, fromJSON{&a.Settings}, &a.SettingsSeq, &a.LastSeq, &a.Unknown)
}

func (tx *transaction) loadAccounts() {
	accounts := &tx.book.accounts
	if ids := accounts.takeWanted(); len(ids) > 0 {
		query(tx, selectAccounts+` WHERE account = ANY($1)`, []any{ids}, scanAccount, func(a *Account) { accounts.put(a.ID, a) })
	}
}

const accountRows = `unnest($1::text[], $2::bigint[], $3::bigint[]) AS new(account, last_seq, unknown)`

func (tx *transaction) storeAccounts() {
	tx.writeAccounts(inserted, `
		INSERT INTO accounts (account, settings_seq, last_seq, unknown)
		SELECT account, 0, last_seq, unknown FROM `+accountRows)
	tx.writeAccounts(updated, `
		UPDATE accounts SET last_seq = new.last_seq, unknown = new.unknown
		FROM `+accountRows+` WHERE accounts.account = new.account`)
	for _, a := range tx.book.configured {
		tx.next.Queue(`UPDATE accounts SET settings = nullif($2, 'null')::json, settings_seq = $3 WHERE account = $1`,
			a.ID, toJSON(a.Settings), a.SettingsSeq)
	}
}

func (tx *transaction) writeAccounts(how edit, sql string) {
	if rows := tx.book.accounts.changed(how); len(rows) > 0 {
		tx.next.Queue(sql,
			column(rows, func(a *Account) string { return a.ID }),
			column(rows, func(a *Account) int64 { return a.LastSeq }),
			column(rows, func(a *Account) int64 { return a.Unknown }))
	}
}

// Account returns an enrolled account.
func (l *Ledger) Account(ctx context.Context, id string) (Account, error) {
	return one(ctx, l, scanAccount, selectAccounts+` WHERE account = $1 AND settings IS NOT NULL`, id)
}

// Accounts lists the enrolled accounts by id.
func (l *Ledger) Accounts(ctx context.Context, page Page) ([]*Account, string, error) {
	var after string
	if err := page.Position(&after); err != nil {
		return nil, "", err
	}
	return list(ctx, l, page, scanAccount, func(a *Account) string { return a.ID },
		selectAccounts+` WHERE account > $1 AND settings IS NOT NULL ORDER BY account`, []any{after})
}
