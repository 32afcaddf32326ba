// Package verifier is the credential provider: it verifies what agents present,
// has the ledger decide, hands credentials to processors and applies their receipts.
//
// A [Service] speaks the types of package api. Its methods take the [Caller] and
// decide what that caller may see; which roles may call which method is up to the
// transport, such as package httpapi. [ProblemOf] turns any of their errors into a reply.
package verifier

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/sequencer"
	"github.com/mandated-ap2/mandated/internal/webhook"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// The defaults of [Config].
const (
	DefaultAudience       = "credential-provider"
	DefaultTokenTTL       = 5 * time.Minute
	DefaultReceiptTimeout = 15 * time.Minute
	DefaultMaxUnknownAge  = 24 * time.Hour

	DefaultPayWait           = 3 * time.Second
	DefaultCompletionTimeout = 20 * time.Second
)

// MinAdminKeyLength is the length of the shortest [Config.AdminKey].
const MinAdminKeyLength = 32

// Config sets up a [Service]. Only the two keys are required.
type Config struct {
	SigningKey *sdjwt.PrivateKey // ES256; signs our receipts
	AdminKey   string            // an admin's API key on this replica

	// LogKey signs the audit log's checkpoints. Without one, each start publishes a new key.
	LogKey ed25519.PrivateKey
	// KeyStore keeps the keys that take the place of those two. Without one, they last until the service closes.
	KeyStore KeyStore
	// ReplicaName tells an operator, in the list of signing keys, which are this replica's.
	ReplicaName string
	// NewCharger, if set, makes the processor for the quotes that no merchant completes.
	NewCharger func(context.Context, ChargerHost) (Charger, error)

	// Answered, if set, is told of each presentation but a dry run. It must be quick, and safe for concurrent use.
	Answered func(answer Answer, reason string)

	// PayWait is how long [Service.PayQuote] waits for an outcome, and
	// CompletionTimeout how long a complete_url or the Charger has for one try.
	PayWait, CompletionTimeout time.Duration

	Audiences      []string
	Issuer         string // of our receipts; the first audience by default
	TokenTTL       time.Duration
	ReceiptTimeout time.Duration
	MaxUnknownAge  time.Duration // from unknown to an exception
	Now            func() time.Time
	Log            *slog.Logger
}

func (c *Config) complete() error {
	if len(c.Audiences) == 0 {
		c.Audiences = []string{DefaultAudience}
	}
	if c.Now == nil {
		c.Now = time.Now
	}
	if c.LogKey == nil {
		_, c.LogKey, _ = ed25519.GenerateKey(nil) // the system's random source cannot fail
	}
	c.Issuer = cmp.Or(c.Issuer, c.Audiences[0])
	c.TokenTTL = cmp.Or(c.TokenTTL, DefaultTokenTTL)
	c.ReceiptTimeout = cmp.Or(c.ReceiptTimeout, DefaultReceiptTimeout)
	c.MaxUnknownAge = cmp.Or(c.MaxUnknownAge, DefaultMaxUnknownAge)
	c.PayWait = cmp.Or(c.PayWait, DefaultPayWait)
	c.CompletionTimeout = cmp.Or(c.CompletionTimeout, DefaultCompletionTimeout)
	c.Log = cmp.Or(c.Log, slog.Default())
	switch {
	case c.SigningKey == nil:
		return errors.New("a signing key is required")
	case len(c.LogKey) != ed25519.PrivateKeySize:
		return fmt.Errorf("the log key has %d bytes, and needs %d", len(c.LogKey), ed25519.PrivateKeySize)
	case len(c.AdminKey) < MinAdminKeyLength:
		return fmt.Errorf("the admin key has %d characters, and needs at least %d", len(c.AdminKey), MinAdminKeyLength)
	case min(c.TokenTTL, c.ReceiptTimeout, c.MaxUnknownAge, c.PayWait, c.CompletionTimeout) < 0:
		return errors.New("TokenTTL, ReceiptTimeout, MaxUnknownAge, PayWait and CompletionTimeout must be positive")
	}
	return api.CheckAudiences(c.Audiences)
}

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
	s.every(ctx, sequenceInterval, "sequence the audit log", s.SequenceLog)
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
