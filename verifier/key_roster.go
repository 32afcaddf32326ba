package verifier

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// A keyRoster has the start of every API key's hash, in order. It tells an invented key with no look-up.
type keyRoster []hashStart

type hashStart [8]byte

func (h hashStart) compare(other hashStart) int { return slices.Compare(h[:], other[:]) }

// keyRosterVersion grows with each key made and each deleted. keys_version counts only deletions.
const keyRosterVersion = `2 * keys_version + (SELECT count(*) FROM api_keys)`

func newKeyRoster(pool *pgxpool.Pool) *replicated[keyRoster] {
	return &replicated[keyRoster]{pool: pool, column: keyRosterVersion, load: func(ctx context.Context, _ keyRoster) (keyRoster, error) {
		rows, _ := pool.Query(ctx, `SELECT hash FROM api_keys ORDER BY hash`) // CollectRows reports the error
		return pgx.CollectRows(rows, func(row pgx.CollectableRow) (hashStart, error) {
			var hash []byte
			if err := row.Scan(&hash); err != nil {
				return hashStart{}, err
			}
			return hashStart(hash), nil
		})
	}}
}

// RecognisesKey reports whether a secret is worth passing to [Service.Authenticate]; it grants nothing.
// However often it is called, it checks the database once a second, and so can miss a key made since.
func (s *Service) RecognisesKey(ctx context.Context, secret string) bool {
	hash := hashKey(secret)
	if hash == s.adminKey {
		return true
	}
	roster, err := s.roster.get(context.WithoutCancel(ctx)) // a caller that hangs up must not cause another load
	_, found := slices.BinarySearchFunc(roster, hashStart(hash[:]), hashStart.compare)
	return found && err == nil
}
