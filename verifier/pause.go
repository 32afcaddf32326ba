package verifier

import (
	"context"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// SetPause stops or resumes new presentations and first redemptions, at once and on every replica.
func (s *Service) SetPause(ctx context.Context, caller Caller, request api.Pause) (api.Pause, error) {
	return api.Pause{Paused: request.Paused}, s.ledger.SetPaused(ctx, caller.actor(), *request.Paused, request.Note)
}

// Pause says whether payments are paused.
func (s *Service) Pause(ctx context.Context) (api.Pause, error) {
	paused, err := s.ledger.Paused(ctx)
	return api.Pause{Paused: &paused}, err
}
