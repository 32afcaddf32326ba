// Package budget is the ledger: it reserves money against open mandates, then
// settles or releases it.
//
// Every change is an operation: a plain Go function that reads and edits a book,
// the in-memory copy of the rows that it asked for. One writer takes whatever
// operations are queued, loads their rows, decides them in order, and stores the
// changes with their events in one SERIALIZABLE transaction. A method of [Ledger]
// returns only once that transaction is durable.
//
// The rules are in reserve.go, redeem.go, settle.go, release.go and revoke.go.
// Files named *_sql.go hold each table's SQL, and writer.go the group commit.
//
// The ledger checks no signatures: its callers hand it verified facts.
package budget
