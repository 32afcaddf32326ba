package verifier

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// SessionTTL is how long a sign-in lasts.
const SessionTTL = 8 * time.Hour

// SignIn trades an auditor's or an admin's API key for a session's secret, which
// stands in for the key on every replica that accepts the key.
func (s *Service) SignIn(ctx context.Context, key string) (secret string, err error) {
	caller, err := s.Authenticate(ctx, key)
	if err != nil {
		return "", err
	}
	if caller.Role != api.Auditor && caller.Role != api.Admin {
		return "", api.NewProblem(http.StatusForbidden, "forbidden", "this key has the role %s, and only an auditor or an admin may sign in", caller.Role)
	}
	secret, now := rand.Text()+rand.Text(), s.config.Now()
	hash, keyHash := s.sessionHashes(secret), hashKey(key)
	row := []any{hash.ofKey, keyHash[:]}
	if keyHash == s.adminKey {
		row = []any{hash.ofOperator, nil}
	}
	_, err = s.pool.Exec(ctx, `
		WITH swept AS (DELETE FROM sessions WHERE hash IN (SELECT hash FROM sessions WHERE expires_at <= $3 FOR UPDATE SKIP LOCKED))
		INSERT INTO sessions (hash, key_hash, expires_at) VALUES ($1, $2, $4)`, append(row, now, now.Add(SessionTTL))...)
	return secret, budget.Unavailable(err)
}

// Session returns who signed in. A session ends with its key.
func (s *Service) Session(ctx context.Context, secret string) (Caller, error) {
	hash := s.sessionHashes(secret)
	var key []byte
	err := s.pool.QueryRow(ctx, `
		SELECT key_hash FROM sessions
		WHERE (hash = $1 AND key_hash IS NOT NULL OR hash = $2 AND key_hash IS NULL) AND expires_at > $3`,
		hash.ofKey, hash.ofOperator, s.config.Now()).Scan(&key)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return Caller{}, unauthorized("the session has ended")
	case err != nil:
		return Caller{}, budget.Unavailable(err)
	case key == nil:
		return s.holderOf(ctx, s.adminKey)
	}
	return s.holderOf(ctx, keyHash(key))
}

// SignOut ends a session.
func (s *Service) SignOut(ctx context.Context, secret string) error {
	hash := s.sessionHashes(secret)
	_, err := s.pool.Exec(ctx, `DELETE FROM sessions WHERE hash IN ($1, $2)`, hash.ofKey, hash.ofOperator)
	return budget.Unavailable(err)
}

// sessionHashes are the two names that a session may be stored under. The operator's depends on the admin
// key, so a replica with another key does not find it, and the table gives nothing to test a guess against.
type sessionHashes struct{ ofKey, ofOperator []byte }

func (s *Service) sessionHashes(secret string) sessionHashes {
	ofKey, ofOperator := hashKey(secret), hashKey(string(s.adminKey[:])+secret)
	return sessionHashes{ofKey[:], ofOperator[:]}
}
