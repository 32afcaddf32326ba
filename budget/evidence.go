package budget

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/mandated-ap2/mandated/mandate"
)

// Event returns one event, with what was presented.
func (l *Ledger) Event(ctx context.Context, account string, seq int64) (Event, error) {
	return one(ctx, l, scanWholeEvent, `
		SELECT account, seq, at, type, actor, attempt_id, mandate_ids, data, payment_mandate, checkout
		FROM events WHERE account = $1 AND seq = $2`, account, seq)
}

func scanWholeEvent(row pgx.CollectableRow) (*Event, error) {
	var e Event
	var chain, checkout string
	err := row.Scan(&e.Account, &e.Seq, fromTime{&e.At}, &e.Type, &e.Actor, &e.AttemptID, &e.MandateIDs, fromJSON{&e.Data}, &chain, &checkout)
	if err != nil {
		return nil, err
	}
	return &e, e.Data.Attach(chain, checkout)
}

// Attach sets the presentation from the two texts that are stored apart from the data.
func (d *EventData) Attach(paymentMandate, checkout string) error {
	d.Presentation = &mandate.Presentation{PaymentMandate: paymentMandate}
	if checkout == "" {
		return nil
	}
	return json.Unmarshal([]byte(checkout), d.Presentation)
}

// Allow reports whether the settings let this signer pay with this instrument.
func (s *Settings) Allow(signer mandate.Signer, instrument mandate.Instrument) bool {
	return s.instrument(instrument.ID, instrument.Type) != nil &&
		slices.ContainsFunc(s.Signers, func(listed Signer) bool { return listed.admits(signer, instrument.ID) })
}

// Orders lists the events that hold a purchase's Checkout Receipts, oldest first, whichever of its attempts they name.
func (l *Ledger) Orders(ctx context.Context, a *Attempt, page Page) ([]*Event, error) {
	events, _, err := list(ctx, l, page, scanEvent, func(e *Event) int64 { return e.Seq }, selectEvents+`
		WHERE account = $1 AND type LIKE 'order.%' AND attempt_id <> ''
			AND attempt_id = ANY(ARRAY(SELECT id FROM attempts WHERE account = $1 AND transaction_id = $2 AND seq > 0))
		ORDER BY seq`, []any{a.Account, a.TransactionID})
	return events, err
}
