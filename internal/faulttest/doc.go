// Package faulttest has only a test: it pays through two real replicas and one
// PostgreSQL while it kills them, and then compares the ledger with what the clients
// were told and with what the processor charged. docs/proof.md describes it.
package faulttest
