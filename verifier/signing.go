package verifier

import (
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/auditlog"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/receipt"
	"github.com/mandated-ap2/mandated/sdjwt"
)

func (s *Service) sign(attemptID string, references mandate.References, refusal *mandate.Refusal, at time.Time) (string, error) {
	return receipt.Mandate{Issuer: s.config.Issuer, IssuedAt: at, References: references, AttemptID: attemptID, Refusal: refusal}.Sign(s.config.SigningKey)
}

// publishKeys runs before the first signature, so that every replica can show every key that has signed.
func (s *Service) publishKeys(ctx context.Context) error {
	logKey, err := auditlog.PublicKey(s.config.LogKey)
	if err != nil {
		return err
	}
	if err := s.publishKey(ctx, "signing_key.added", s.config.SigningKey.Public()); err != nil {
		return err
	}
	return s.publishKey(ctx, "log_key.added", logKey)
}

func (s *Service) publishKey(ctx context.Context, eventType string, key *sdjwt.PublicKey) error {
	published, err := s.SigningKeys(ctx)
	if err != nil || slices.ContainsFunc(published.Keys, func(k *sdjwt.PublicKey) bool { return k.Thumbprint() == key.Thumbprint() }) {
		return err
	}
	jwk, err := json.Marshal(key)
	if err != nil {
		return err
	}
	return s.ledger.ChangeSetup(ctx, budget.SetupChange{
		Type: eventType, Actor: "service", Subject: key.ID(), Setup: jwk,
		Statements: []budget.Statement{{
			SQL:  `INSERT INTO signing_keys (id, jwk, created_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
			Args: []any{key.Thumbprint(), string(jwk), s.config.Now()},
		}},
	})
}

// SigningKeys returns every key that has signed our receipts or the audit log's checkpoints, on any replica.
func (s *Service) SigningKeys(ctx context.Context) (sdjwt.KeySet, error) {
	rows, _ := s.pool.Query(ctx, `SELECT jwk FROM signing_keys ORDER BY created_at, id`) // CollectRows reports the error
	keys, err := pgx.CollectRows(rows, pgx.RowTo[*sdjwt.PublicKey])
	return sdjwt.KeySet{Keys: keys}, budget.Unavailable(err)
}
