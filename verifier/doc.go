// Package verifier is the credential provider: it verifies what agents present,
// has the ledger decide, hands credentials to processors and applies their receipts.
//
// A [Service] speaks the types of package api. Its methods take the [Caller] and
// decide what that caller may see; which roles may call which method is up to the
// transport, such as package httpapi. [ProblemOf] turns any of their errors into a reply.
//
// A payment goes through present.go, redeem.go and receipts.go, and inquiry.go asks after one
// whose receipt is overdue. The quote files take those steps on an agent's behalf, and
// the charger files host a processor in the service.
package verifier
