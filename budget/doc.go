// Package budget is the ledger: it reserves money against open mandates, then
// settles or releases it.
//
// Every change is an operation: a plain Go function that reads and edits a book,
// the in-memory copy of the rows that it asked for. One writer takes whatever
// operations are queued, loads their rows, decides them in order, and stores the
// changes with their events in one SERIALIZABLE transaction. A method of [Ledger]
// returns only once that transaction is durable.
//
// A payment goes through reserve.go (with checks.go and limits.go), redeem.go and settle.go,
// or ends early in release.go, revoke.go or deadline.go. Only transition.go moves money.
// Files named *_sql.go hold each table's SQL, writer.go the group commit, and turn.go
// its division among the workers of Citus.
//
// The ledger checks no signatures: its callers hand it verified facts.
package budget
