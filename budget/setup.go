package budget

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"
)

// A Statement is SQL with its parameters.
type Statement struct {
	SQL  string
	Args []any
}

// A SetupChange is a change to the service's own tables, such as its parties and keys.
type SetupChange struct {
	Type    string // of its event, such as "party.put"
	Actor   string
	Subject string         // the id of what changed
	Setup   jsontext.Value // what it changed to, with no secrets
	Note    string
	// Statements make the change. They may run twice, and must then do no harm.
	Statements []Statement
}

// ChangeSetup stores a change and its event in one transaction.
func (l *Ledger) ChangeSetup(ctx context.Context, change SetupChange) error {
	return l.onAccount(ctx, serviceAccount, func(b *book) error {
		b.statements = append(b.statements, change.Statements...)
		b.record(Event{Type: change.Type, Actor: change.Actor, Data: EventData{Subject: change.Subject, Setup: change.Setup, Note: change.Note}})
		return nil
	})
}
