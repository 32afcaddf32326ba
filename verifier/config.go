package verifier

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"log/slog"
	"time"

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
