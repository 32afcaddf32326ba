package verifier

import (
	"context"
	"crypto/sha256"
	"net/http"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// A keyHash is all that we keep of an API key. Keys are long and random, so a fast hash is enough.
type keyHash = [sha256.Size]byte

func hashKey(secret string) keyHash { return sha256.Sum256([]byte(secret)) }

// A keyCache holds keys that exist. Any deletion replaces it with an empty one.
type keyCache = lru.Cache[keyHash, api.Key]

const maxCachedKeys = 20_000

func newKeyCache(context.Context, *keyCache) (*keyCache, error) {
	return lru.New[keyHash, api.Key](maxCachedKeys)
}

// Authenticate returns the holder of an API key.
func (s *Service) Authenticate(ctx context.Context, secret string) (Caller, error) {
	return s.holderOf(ctx, hashKey(secret))
}

func (s *Service) holderOf(ctx context.Context, hash keyHash) (Caller, error) {
	if hash == s.adminKey { // the time that this takes tells only about the hash
		return Caller{Role: api.Admin, Client: "operator"}, nil
	}
	key, err := s.keyByHash(ctx, hash)
	switch {
	case err != nil:
		return Caller{}, err
	case key.ExpiresAt != nil && !s.config.Now().Before(*key.ExpiresAt):
		return Caller{}, unauthorized("the API key expired at " + key.ExpiresAt.Format(time.RFC3339))
	case key.Account == api.AnyAccount:
		key.Account = ""
	}
	return Caller{KeyID: key.ID, Role: key.Role, Client: key.Client, Account: key.Account}, nil
}

func (s *Service) keyByHash(ctx context.Context, hash keyHash) (api.Key, error) {
	cache, err := s.callers.get(ctx)
	if err != nil {
		return api.Key{}, err
	}
	if key, ok := cache.Get(hash); ok {
		return key, nil
	}
	keys, err := s.queryKeys(ctx, `WHERE hash = $1`, hash[:])
	if err != nil {
		return api.Key{}, err
	}
	if len(keys) == 0 {
		return api.Key{}, unauthorized("the API key is not known")
	}
	cache.Add(hash, keys[0])
	return keys[0], nil
}

func unauthorized(detail string) error {
	return api.NewProblem(http.StatusUnauthorized, "unauthorized", "%s", detail)
}
