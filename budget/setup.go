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
	_, err := run(ctx, l, func(b *book) { b.accounts.want(serviceAccount) }, func(b *book) (none, error) {
		b.statements = append(b.statements, change.Statements...)
		b.record(Event{Type: change.Type, Actor: change.Actor, Data: EventData{Subject: change.Subject, Setup: change.Setup, Note: change.Note}})
		return none{}, nil
	})
	return err
}

// SetPaused stops or resumes new presentations and first redemptions, at once and on every replica.
func (l *Ledger) SetPaused(ctx context.Context, actor string, paused bool, note string) error {
	_, err := run(ctx, l, func(b *book) { b.accounts.want(serviceAccount) }, func(b *book) (none, error) {
		if b.paused != paused {
			b.setPaused(actor, paused, note)
		}
		return none{}, nil
	})
	return err
}

func (b *book) setPaused(actor string, paused bool, note string) {
	b.paused = paused
	b.statements = append(b.statements, Statement{`UPDATE service SET paused = $1`, []any{paused}})
	b.record(Event{Type: map[bool]string{true: "service.paused", false: "service.resumed"}[paused], Actor: actor, Data: EventData{Note: note}})
}

// Paused reports whether payments are paused.
func (l *Ledger) Paused(ctx context.Context) (bool, error) {
	var paused bool
	err := l.pool.QueryRow(ctx, `SELECT paused FROM service`).Scan(&paused)
	return paused, Unavailable(err)
}
