package verifier

import (
	"context"
	"crypto/ed25519"
	"errors"
	"sync/atomic"
	"time"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/auditlog"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/receipt"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// A KeyStore keeps the keys that a replica makes when its own are rotated or withdrawn, so that its next
// start has them. Each method replaces the key that it kept before, wholly or not at all.
type KeyStore interface {
	SaveSigningKey(*sdjwt.PrivateKey) error
	SaveLogKey(ed25519.PrivateKey) error
}

// errKeyWithdrawn is no [budget.ErrUnavailable], which would fail a whole batch, and with it the publishing of the next key.
var errKeyWithdrawn = errors.New("this replica is replacing a withdrawn key")

// An ownKey is this replica's receipt key or its log key.
type ownKey[K any] struct {
	describe func(K) (api.SigningKey, error)
	generate func() (K, error)
	save     func(KeyStore, K) error

	newest K                 // may not be published yet
	usable atomic.Pointer[K] // is published; nil once it is known to be withdrawn
}

func newReceiptKey(key *sdjwt.PrivateKey) *ownKey[*sdjwt.PrivateKey] {
	return &ownKey[*sdjwt.PrivateKey]{
		newest: key, save: KeyStore.SaveSigningKey,
		generate: func() (*sdjwt.PrivateKey, error) { return sdjwt.GenerateKey(sdjwt.ES256, "") },
		describe: func(key *sdjwt.PrivateKey) (api.SigningKey, error) {
			return api.SigningKey{ID: key.Public().Thumbprint(), Signs: signsReceipts, JWK: key.Public()}, nil
		},
	}
}

func newLogKey(key ed25519.PrivateKey) *ownKey[ed25519.PrivateKey] {
	return &ownKey[ed25519.PrivateKey]{
		newest: key, save: KeyStore.SaveLogKey,
		generate: func() (ed25519.PrivateKey, error) {
			_, key, err := ed25519.GenerateKey(nil)
			return key, err
		},
		describe: func(key ed25519.PrivateKey) (api.SigningKey, error) {
			public, err := auditlog.PublicKey(key)
			if err != nil {
				return api.SigningKey{}, err
			}
			return api.SigningKey{ID: public.ID(), Signs: signsCheckpoints, JWK: public}, nil
		},
	}
}

func (k *ownKey[K]) get() (key K, err error) {
	if usable := k.usable.Load(); usable != nil {
		return *usable, nil
	}
	return key, errKeyWithdrawn
}

// renew replaces a key that has ended. The next is saved, then published, and only then used, so a crash
// leaves either the old key, which the next start replaces, or the new one, which it publishes.
func (k *ownKey[K]) renew(ctx context.Context, s *Service) error {
	own, err := k.describe(k.newest)
	if err != nil {
		return err
	}
	switch stored, err := s.signingKey(ctx, own.ID); {
	case errors.Is(err, budget.ErrNotFound):
		if err := s.publishKey(ctx, own); err != nil {
			return err
		}
	case err != nil:
		return err
	case stored.State != api.KeyActive:
		return k.replace(ctx, s, stored)
	}
	k.usable.Store(new(k.newest))
	return nil
}

func (k *ownKey[K]) replace(ctx context.Context, s *Service, ended api.SigningKey) error {
	if ended.State == api.KeyWithdrawn {
		k.usable.Store(nil)
	}
	next, err := k.generate()
	if err != nil {
		return err
	}
	s.config.Log.Warn("replacing this replica's key", "id", ended.ID, "state", ended.State)
	if store := s.config.KeyStore; store != nil {
		if err := k.save(store, next); err != nil { // payments can go on: no signature needs its private key again
			s.config.Log.Error("cannot save the new key, so the next start will make another", "error", err)
		}
	}
	k.newest = next
	return k.renew(ctx, s)
}

// renewKeys must not run twice at once.
func (s *Service) renewKeys(ctx context.Context) error {
	return errors.Join(s.receiptKey.renew(ctx, s), s.logKey.renew(ctx, s))
}

// loadKeysAndParties lets our own keys ride on the parties' version. Whatever signs asks
// for the parties first, so it learns of a withdrawal within maxStaleness, at no extra read.
func (s *Service) loadKeysAndParties(ctx context.Context, old *directory) (*directory, error) {
	if err := s.renewKeys(ctx); err != nil {
		return nil, err
	}
	return s.loadDirectory(ctx, old)
}

// sign also runs in the ledger's writer, so it cannot wait for a key to be published.
func (s *Service) sign(attemptID string, references mandate.References, refusal *mandate.Refusal, at time.Time) (string, error) {
	key, err := s.receiptKey.get()
	if err != nil {
		return "", err
	}
	return receipt.Mandate{Issuer: s.config.Issuer, IssuedAt: at, References: references, AttemptID: attemptID, Refusal: refusal}.Sign(key)
}

func (s *Service) signCheckpoint(ctx context.Context, head auditlog.Checkpoint) (string, error) {
	if _, err := s.parties.get(ctx); err != nil {
		return "", err
	}
	key, err := s.logKey.get()
	if err != nil {
		return "", err
	}
	return head.Sign(key)
}
