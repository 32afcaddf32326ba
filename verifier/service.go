package verifier

import (
	"context"
	"crypto/ed25519"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/sequencer"
	"github.com/mandated-ap2/mandated/internal/webhook"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
)

// A Service is one replica of the credential provider.
type Service struct {
	config   Config
	pool     *pgxpool.Pool
	ledger   *budget.Ledger
	chains   *mandate.Verifier
	parties  *replicated[*directory]
	callers  *replicated[*keyCache]
	roster   *replicated[keyRoster]
	adminKey keyHash
	// keyChanges counts the fetches of a jwks_uri that found other keys.
	keyChanges atomic.Int64
	inquiries  *inquiryQueues
	webhooks   *webhook.Dispatcher

	receiptKey *ownKey[*sdjwt.PrivateKey]
	logKey     *ownKey[ed25519.PrivateKey]
	auditLog   *sequencer.Log

	quotes  quoteStore
	turns   quoteTurns
	charger Charger // or nil

	checking sync.Mutex // held while a check runs

	stop    context.CancelFunc
	workers sync.WaitGroup
}

// Start publishes the replica's keys and starts the service's background work. The database must be migrated.
func Start(ctx context.Context, pool *pgxpool.Pool, config Config) (*Service, error) {
	if err := config.complete(); err != nil {
		return nil, err
	}
	s := &Service{config: config, pool: pool, chains: mandate.NewVerifier(), adminKey: hashKey(config.AdminKey)}
	s.roster = newKeyRoster(pool)
	s.receiptKey, s.logKey = newReceiptKey(config.SigningKey), newLogKey(config.LogKey)
	var err error
	if s.auditLog, err = sequencer.Open(ctx, pool); err != nil {
		return nil, err
	}
	s.parties = &replicated[*directory]{pool: pool, column: "parties_version", load: s.loadKeysAndParties}
	s.callers = &replicated[*keyCache]{pool: pool, column: "keys_version", load: newKeyCache}
	s.ledger = budget.Open(pool, budget.Config{
		Now: config.Now, Sign: s.sign, Log: config.Log,
		TokenTTL: config.TokenTTL, ReceiptTimeout: config.ReceiptTimeout, MaxUnknownAge: config.MaxUnknownAge,
	})
	if err := s.renewKeys(ctx); err != nil {
		s.ledger.Close()
		return nil, err
	}
	if err := s.startCharger(ctx); err != nil {
		s.ledger.Close()
		return nil, err
	}
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.inquiries = newInquiryQueues(ctx, &s.workers)
	s.every(ctx, deadlineInterval, "apply deadlines", s.ApplyDeadlines)
	s.every(ctx, discoveryInterval, "refresh keys", s.refreshKeys)
	s.every(ctx, foldInterval, "add up totals", s.ledger.FoldTotals)
	s.every(ctx, sequenceInterval, "sequence the audit log", s.auditLog.Sequence)
	s.startWebhooks(ctx)
	s.resumeCharges(ctx)
	s.startQuotes(ctx)
	return s, nil
}

// Close stops the background work and the ledger. It leaves the pool open.
func (s *Service) Close() {
	s.stop()
	s.workers.Wait()
	s.webhooks.Wait()
	s.ledger.Close()
}

// Now is the time by the clock that the service decides with.
func (s *Service) Now() time.Time { return s.config.Now() }

// Healthy reports whether the database answers.
func (s *Service) Healthy(ctx context.Context) error { return budget.Unavailable(s.pool.Ping(ctx)) }
