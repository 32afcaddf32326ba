package budget

import "github.com/jackc/pgx/v5"

var payeesByKey = forEachKey("text", `SELECT account, payee_id, paid FROM payees WHERE account = key.account AND payee_id = key.id ORDER BY payee_id`)

func scanPayee(row pgx.CollectableRow) (*knownPayee, error) {
	var p knownPayee
	return &p, row.Scan(&p.Account, &p.ID, &p.Paid)
}

func (tx *transaction) loadPayees() {
	payees := &tx.book.payees
	if keys := payees.takeWanted(); len(keys) > 0 {
		query(tx, payeesByKey, keyColumns(keys), scanPayee, func(p *knownPayee) { payees.put(p.Key, p) })
	}
}

const (
	insertPayees = `
INSERT INTO payees (account, payee_id, paid)
SELECT unnest($1::text[]), unnest($2::text[]), unnest($3::boolean[])`
	updatePayees = `
ON CONFLICT (account, payee_id) DO UPDATE SET paid = excluded.paid`
)

func (tx *transaction) storePayees() {
	store(tx, &tx.book.payees, insertPayees, updatePayees, func(rows []*knownPayee) []any {
		return append(keyColumns(column(rows, func(p *knownPayee) Key { return p.Key })), column(rows, func(p *knownPayee) bool { return p.Paid }))
	})
}
