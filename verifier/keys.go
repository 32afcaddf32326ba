package verifier

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// NewAPIKey makes the secret of an API key. The prefix lets secret scanners find a leaked one.
func NewAPIKey() string { return "mandated_" + rand.Text() + rand.Text() }

// CreateKey makes an API key. The reply is the only place where its secret appears.
func (s *Service) CreateKey(ctx context.Context, caller Caller, settings api.KeySettings) (api.Key, error) {
	if expiry := settings.ExpiresAt; expiry != nil {
		if expiry.Unix() < 0 { // such as a client's zero time, which may mean "never" or "long ago"
			return api.Key{}, api.BadRequest("expires_at is out of range, before 1970: leave it out for a key that never expires")
		}
		settings.ExpiresAt = new(expiry.UTC().Truncate(time.Microsecond))
	}
	key := api.Key{ID: "key_" + strings.ToLower(rand.Text()), KeySettings: settings, CreatedAt: s.config.Now().UTC().Truncate(time.Microsecond)}
	public, err := json.Marshal(settings)
	if err != nil {
		return api.Key{}, api.BadRequest("expires_at is out of range")
	}
	key.Secret = NewAPIKey()
	hash := hashKey(key.Secret)
	return key, s.ledger.ChangeSetup(ctx, budget.SetupChange{
		Type: "key.created", Actor: caller.actor(), Subject: key.ID, Setup: public,
		Statements: []budget.Statement{{
			SQL: `INSERT INTO api_keys (id, hash, role, client, account, created_at, expires_at)
			      VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`,
			Args: []any{key.ID, hash[:], key.Role, key.Client, key.Account, key.CreatedAt, key.ExpiresAt},
		}},
	})
}

func (s *Service) queryKeys(ctx context.Context, where string, args ...any) ([]api.Key, error) {
	rows, _ := s.pool.Query(ctx, `SELECT id, role, client, account, created_at, expires_at FROM api_keys `+where,
		budget.Afresh(args...)...)
	keys, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (api.Key, error) {
		var k api.Key
		err := row.Scan(&k.ID, &k.Role, &k.Client, &k.Account, &k.CreatedAt, &k.ExpiresAt)
		if k.CreatedAt = k.CreatedAt.UTC(); k.ExpiresAt != nil {
			k.ExpiresAt = new(k.ExpiresAt.UTC())
		}
		return k, err
	})
	return keys, budget.Unavailable(err)
}

// Key describes an API key.
func (s *Service) Key(ctx context.Context, _ Caller, id string) (api.Key, error) {
	key, err := only(s.queryKeys(ctx, `WHERE id = $1`, id))
	return key, orNotFound(err, "key", id)
}

// Keys lists the API keys by id.
func (s *Service) Keys(ctx context.Context, _ Caller, request api.Page) (api.Keys, error) {
	page := pageOf(request)
	var after string
	if err := page.Position(&after); err != nil {
		return api.Keys{}, err
	}
	keys, err := s.queryKeys(ctx, `WHERE id > $1 ORDER BY id LIMIT $2`, after, page.Limit+1)
	if err != nil {
		return api.Keys{}, err
	}
	keys, next, err := budget.Cut(page, keys, func(k api.Key) string { return k.ID })
	return api.Keys{Keys: keys, Next: textOrNull(next)}, err
}

// DeleteKey ends an API key.
func (s *Service) DeleteKey(ctx context.Context, caller Caller, id string) error {
	if _, err := s.Key(ctx, caller, id); err != nil {
		return err
	}
	return s.callers.change(ctx, s.ledger, budget.SetupChange{
		Type: "key.deleted", Actor: caller.actor(), Subject: id,
		Statements: []budget.Statement{{SQL: `DELETE FROM api_keys WHERE id = $1`, Args: []any{id}}},
	})
}
