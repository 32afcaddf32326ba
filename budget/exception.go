package budget

import (
	"context"
	"fmt"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

// An Exception is something that a person should look at.
type Exception struct {
	Key
	Kind      Kind
	At        time.Time
	AttemptID string
	Reference string
	Detail    string
	ClosedAt  time.Time // zero while it is open
	Note      string
}

// Kind is what an exception is about.
type Kind string

// The kinds of exception. [RefundDue] and [OrderUnpaid] are kinds too.
const (
	ReferenceUnknown   = Kind(mandate.ReferenceUnknown)
	ReferenceAmbiguous = Kind(mandate.ReferenceAmbiguous)
	WrongProcessor     = Kind(mandate.WrongProcessor)
	WrongMerchant      = Kind(mandate.WrongMerchant)

	LateSuccess        Kind = "late_success"
	DoubleCharge       Kind = "double_charge"
	ConflictingReceipt Kind = "conflicting_receipt"
	UnknownTooLong     Kind = "unknown_too_long"
)

// A finding is an exception that may have been raised before.
type finding struct {
	kind      Kind
	about     string   // tells it from others of its kind on the same attempt or reference
	attempt   *Attempt // nil if there is only a reference
	reference string
	actor     string
	evidence  EventData
}

// raise stores an exception with its evidence, once however often it is found, and returns its id.
func (b *book) raise(f finding, format string, args ...any) string {
	e := &Exception{Kind: f.kind, At: b.now, Reference: f.reference, Detail: fmt.Sprintf(format, args...)}
	event := Event{Type: "exception.opened", Actor: f.actor, Data: f.evidence}
	subject := f.reference
	if a := f.attempt; a != nil {
		e.Account, e.AttemptID, event.MandateIDs, subject = a.Account, a.ID, a.MandateIDs, a.ID
	}
	e.ID = digest(string(f.kind), subject, f.about)
	if b.exceptions.get(e.Key) != nil {
		return e.ID
	}
	b.exceptions.add(e.Key, e)
	event.Account, event.AttemptID = e.Account, e.AttemptID
	event.Data.Exception, event.Data.Reason, event.Data.Note = e.ID, mandate.Reason(e.Kind), e.Detail
	b.record(event)
	return e.ID
}

// CloseException records that a person has dealt with an exception. Closing it again changes nothing.
func (l *Ledger) CloseException(ctx context.Context, actor string, key Key, note string) (Exception, error) {
	gather := func(b *book) {
		b.accounts.want(key.Account)
		b.exceptions.want(key)
	}
	return run(ctx, l, gather, func(b *book) (Exception, error) {
		e := b.exceptions.get(key)
		if e == nil {
			return Exception{}, ErrNotFound
		}
		b.closeException(e, actor, note)
		return *e, nil
	})
}

func (b *book) closeException(e *Exception, actor, note string) {
	if e.ClosedAt.IsZero() {
		e.ClosedAt, e.Note = b.now, note
		b.exceptions.touch(e.Key)
		b.record(Event{Account: e.Account, Type: "exception.closed", Actor: actor, AttemptID: e.AttemptID, Data: EventData{Exception: e.ID, Note: note}})
	}
}
