package budget

import (
	"context"

	"github.com/jackc/pgx/v5"
)

const selectAccounts = `SELECT account, settings, settings_seq, last_seq, unknown, usage FROM accounts`

func scanAccount(row pgx.CollectableRow) (*Account, error) {
	var a Account
	return &a, row.Scan(&a.ID, fromJSON{&a.Settings}, &a.SettingsSeq, &a.LastSeq, &a.Unknown, fromJSON{&a.Usage})
}

func (tx *transaction) loadAccounts() {
	accounts := &tx.book.accounts
	if ids := accounts.takeWanted(); len(ids) > 0 {
		query(tx, selectAccounts+` WHERE account = ANY($1)`, []any{ids}, scanAccount, func(a *Account) { accounts.put(a.ID, a) })
	}
}

const (
	insertAccounts = `
INSERT INTO accounts (account, last_seq, unknown, usage)
SELECT unnest($1::text[]), unnest($2::bigint[]), unnest($3::bigint[]), unnest($4::json[])`
	updateAccounts = `
ON CONFLICT (account) DO UPDATE SET last_seq = excluded.last_seq, unknown = excluded.unknown, usage = excluded.usage`
)

func (tx *transaction) storeAccounts() {
	store(tx, &tx.book.accounts, insertAccounts, updateAccounts, func(rows []*Account) []any {
		return []any{
			column(rows, func(a *Account) string { return a.ID }),
			column(rows, func(a *Account) int64 { return a.LastSeq }),
			column(rows, func(a *Account) int64 { return a.Unknown }),
			column(rows, func(a *Account) string { return toJSON(&a.Usage) }),
		}
	})
	for _, a := range tx.book.configured {
		tx.next.Queue(`UPDATE accounts SET settings = nullif($2, 'null')::json, settings_seq = $3 WHERE account = $1`,
			a.ID, toJSON(a.Settings), a.SettingsSeq)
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
