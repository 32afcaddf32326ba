package verifier

import (
	"context"
	"log/slog"
	"slices"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// A ChargerHost is the service as a [Charger] sees it.
type ChargerHost struct {
	*Service
	Pool *pgxpool.Pool
	Log  *slog.Logger
}

// Lists reports whether a processor is enrolled for a payee. In an outage it goes by what was last known.
func (h ChargerHost) Lists(ctx context.Context, processor, payeeID string) bool {
	d, err := h.parties.get(ctx)
	if err != nil {
		d = h.parties.current.Load().value // Enrol has read them
	}
	return d.Lists(processor, payeeID)
}

// Stored returns an attempt as the ledger has it, with its credential, or nil if there is none.
func (h ChargerHost) Stored(ctx context.Context, id string) (*budget.Attempt, error) {
	named, err := h.ledger.Named(ctx, id)
	if i := slices.IndexFunc(named, func(a budget.Attempt) bool { return a.ID == id }); i >= 0 {
		return &named[i], err
	}
	return nil, err
}

// Doubt makes an attempt unknown, since the processor that redeemed it got no answer to its charge.
func (h ChargerHost) Doubt(ctx context.Context, a *budget.Attempt) error {
	return h.ledger.Doubt(ctx, Caller{Role: api.Processor, Client: a.Processor}.actor(), a.Key)
}
