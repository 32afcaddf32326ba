package verifier

import (
	"context"

	"github.com/mandated-ap2/mandated/internal/evidence"
)

// Explain works an attempt's decision out again from what was recorded. It does not wait for the log.
func (s *Service) Explain(ctx context.Context, caller Caller, name string) (evidence.Explanation, error) {
	a, err := s.find(ctx, caller, name)
	if err != nil {
		return evidence.Explanation{}, err
	}
	decision, err := s.ledger.Event(ctx, a.Account, a.Seq)
	if err != nil {
		return evidence.Explanation{}, err
	}
	return evidence.Explain(&decision)
}

// Evidence returns the bundle that proves an attempt to a third party.
func (s *Service) Evidence(ctx context.Context, caller Caller, name string) (*evidence.Bundle, error) {
	a, err := s.find(ctx, caller, name)
	if err != nil {
		return nil, err
	}
	seqs, err := evidence.Gather(ctx, s.ledger, a)
	if err != nil {
		return nil, err
	}
	checkpoint, entries, err := s.prove(ctx, a.Account, seqs)
	if err != nil {
		return nil, err
	}
	keys, err := s.evidenceKeys(ctx)
	if err != nil {
		return nil, err
	}
	return evidence.New(a.ID, checkpoint, entries, keys)
}

func (s *Service) evidenceKeys(ctx context.Context) (keys evidence.Keys, err error) {
	if keys.Seal, err = s.receiptKey.get(); err != nil {
		return keys, err
	}
	if keys.Published, err = s.SigningKeys(ctx); err != nil {
		return keys, err
	}
	keys.Withdrawn, err = s.keySet(ctx, `withdrawn_at IS NOT NULL`)
	return keys, err
}
