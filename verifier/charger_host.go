package verifier

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/verifier/api"
)

const chargerInterval = 500 * time.Millisecond

// A HostedCharger is a [Charger] that keeps its state in the service's database.
type HostedCharger interface {
	Charger
	// Resume carries on with the charges whose outcome is open. The service calls it again and again.
	Resume(ctx context.Context) error
	// Notify takes a webhook call from the payment provider.
	Notify(ctx context.Context, signature string, body []byte) error
}

// A ChargerHost is the service as a [HostedCharger] sees it.
type ChargerHost struct {
	*Service
	Pool *pgxpool.Pool
	Log  *slog.Logger
}

func (s *Service) startCharger(ctx context.Context) error {
	if s.config.NewCharger == nil {
		return nil
	}
	charger, err := s.config.NewCharger(ctx, ChargerHost{Service: s, Pool: s.pool, Log: s.config.Log})
	s.config.Charger = charger
	return err
}

func (s *Service) resumeCharges(ctx context.Context) {
	if charger, ok := s.config.Charger.(HostedCharger); ok {
		s.every(ctx, chargerInterval, "resume charges", charger.Resume)
	}
}

// NotifyCharger passes on a webhook call. Its signature is the authentication.
func (s *Service) NotifyCharger(ctx context.Context, signature string, body []byte) error {
	charger, ok := s.config.Charger.(HostedCharger)
	if !ok {
		return api.NewProblem(http.StatusNotFound, "not_found", "the built-in processor is off")
	}
	return charger.Notify(ctx, signature, body)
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

// Doubt makes an attempt unknown, since its charge got no answer.
func (h ChargerHost) Doubt(ctx context.Context, key budget.Key) error {
	return h.ledger.Doubt(ctx, key)
}

// Charger returns the service's charger, or nil if it has none.
func (s *Service) Charger() Charger { return s.config.Charger }
