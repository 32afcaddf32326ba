package verifier

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// What a key signs.
const (
	signsReceipts    = "receipts"
	signsCheckpoints = "checkpoints"
)

// keyEvent names the event of a change to a key, such as "log_key.added".
func keyEvent(key api.SigningKey, change string) string {
	if key.Signs == signsCheckpoints {
		return "log_key." + change
	}
	return "signing_key." + change
}

// publishKey runs before a key's first signature, so that every replica can show every key that has signed.
func (s *Service) publishKey(ctx context.Context, key api.SigningKey) error {
	jwk, err := json.Marshal(key.JWK)
	if err != nil {
		return err
	}
	return s.ledger.ChangeSetup(ctx, budget.SetupChange{
		Type: keyEvent(key, "added"), Actor: serviceActor, Subject: key.ID, Setup: jwk,
		Statements: []budget.Statement{{
			SQL:  `INSERT INTO signing_keys (id, jwk, signs, replica, created_at) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
			Args: []any{key.ID, string(jwk), key.Signs, s.config.ReplicaName, s.config.Now()},
		}},
	})
}

// SigningKeys returns every key that has signed our receipts or the audit log's checkpoints, on any replica, unless it is withdrawn.
func (s *Service) SigningKeys(ctx context.Context) (sdjwt.KeySet, error) {
	return s.keySet(ctx, `withdrawn_at IS NULL`)
}

func (s *Service) keySet(ctx context.Context, condition string) (sdjwt.KeySet, error) {
	rows, _ := s.pool.Query(ctx, `SELECT jwk FROM signing_keys WHERE `+condition+` ORDER BY created_at, id`) // CollectRows reports the error
	keys, err := pgx.CollectRows(rows, pgx.RowTo[*sdjwt.PublicKey])
	return sdjwt.KeySet{Keys: keys}, budget.Unavailable(err)
}

// ListSigningKeys lists every key that any replica has had, oldest first.
func (s *Service) ListSigningKeys(ctx context.Context, _ Caller, request api.Page) (api.SigningKeys, error) {
	page := pageOf(request)
	var after string
	if err := page.Position(&after); err != nil {
		return api.SigningKeys{}, err
	}
	keys, err := s.querySigningKeys(ctx, `WHERE $1 = '' OR (created_at, id) > (SELECT created_at, id FROM signing_keys WHERE id = $1)
		ORDER BY created_at, id LIMIT $2`, after, page.Limit+1)
	if err != nil {
		return api.SigningKeys{}, err
	}
	keys, next, err := budget.Cut(page, keys, func(k api.SigningKey) string { return k.ID })
	return api.SigningKeys{Keys: keys, Next: textOrNull(next)}, err
}

func (s *Service) signingKey(ctx context.Context, id string) (api.SigningKey, error) {
	return only(s.querySigningKeys(ctx, `WHERE id = $1`, id))
}

func (s *Service) querySigningKeys(ctx context.Context, where string, args ...any) ([]api.SigningKey, error) {
	rows, _ := s.pool.Query(ctx, `SELECT id, signs, replica, jwk, created_at, retired_at, withdrawn_at FROM signing_keys `+where, args...)
	keys, err := pgx.CollectRows(rows, scanSigningKey)
	return keys, budget.Unavailable(err)
}

func scanSigningKey(row pgx.CollectableRow) (api.SigningKey, error) {
	k := api.SigningKey{State: api.KeyActive}
	err := row.Scan(&k.ID, &k.Signs, &k.Replica, &k.JWK, &k.CreatedAt, (*zeronull.Timestamptz)(&k.RetiredAt), (*zeronull.Timestamptz)(&k.WithdrawnAt))
	k.CreatedAt, k.RetiredAt, k.WithdrawnAt = k.CreatedAt.UTC(), k.RetiredAt.UTC(), k.WithdrawnAt.UTC()
	switch {
	case !k.WithdrawnAt.IsZero():
		k.State = api.KeyWithdrawn
	case !k.RetiredAt.IsZero():
		k.State = api.KeyRetired
	}
	return k, err
}

// RotateSigningKey retires a key: the replica that has it makes another, and what it signed still verifies.
func (s *Service) RotateSigningKey(ctx context.Context, caller Caller, id string, request api.Note) (api.SigningKey, error) {
	return s.endKey(ctx, caller, id, api.KeyRetired, request.Note,
		`UPDATE signing_keys SET retired_at = $2 WHERE id = $1 AND retired_at IS NULL AND withdrawn_at IS NULL`)
}

// WithdrawSigningKey takes a key out of the published set for good. The replica that has it makes another.
func (s *Service) WithdrawSigningKey(ctx context.Context, caller Caller, id string, request api.Withdrawal) (api.SigningKey, error) {
	return s.endKey(ctx, caller, id, api.KeyWithdrawn, request.Note,
		`UPDATE signing_keys SET withdrawn_at = $2 WHERE id = $1 AND withdrawn_at IS NULL`)
}

func (s *Service) endKey(ctx context.Context, caller Caller, id string, to api.SigningKeyState, note, update string) (api.SigningKey, error) {
	key, err := s.signingKey(ctx, id)
	if err != nil || key.State == to || key.State == api.KeyWithdrawn {
		return key, orNotFound(err, "signing key", id)
	}
	err = s.parties.change(ctx, s.ledger, budget.SetupChange{
		Type: keyEvent(key, string(to)), Actor: caller.actor(), Subject: id, Note: note,
		Statements: []budget.Statement{{SQL: update, Args: []any{id, s.config.Now()}}},
	})
	if err != nil {
		return api.SigningKey{}, err
	}
	if _, err := s.parties.get(ctx); err != nil { // if the key is ours, the next is published before we answer
		return api.SigningKey{}, err
	}
	return s.signingKey(ctx, id)
}
