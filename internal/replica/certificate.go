package replica

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync/atomic"
	"time"
)

const certificateInterval = time.Second

// A certificate is the last good pair that its two files held.
type certificate struct {
	certFile, keyFile string
	log               *slog.Logger
	current           atomic.Pointer[tls.Certificate]

	loaded, seen pemPair
	complaint    string // the last one logged
}

type pemPair struct{ cert, key string }

func loadCertificate(certFile, keyFile string, log *slog.Logger) (*certificate, error) {
	c := &certificate{certFile: certFile, keyFile: keyFile, log: log}
	pair, err := c.read()
	if err == nil {
		err = c.use(pair)
	}
	if err != nil {
		return nil, fmt.Errorf("load --tls-cert and --tls-key: %w", err)
	}
	return c, nil
}

func (c *certificate) tlsConfig() *tls.Config {
	return &tls.Config{
		MinVersion:     tls.VersionTLS12,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return c.current.Load(), nil },
	}
}

func (c *certificate) expiry() time.Time { return c.current.Load().Leaf.NotAfter }

// watch compares the files' contents, which works however they are replaced.
func (c *certificate) watch(ctx context.Context) {
	for ticks := time.Tick(certificateInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			c.complain(c.reload())
		}
	}
}

// reload takes only what it has seen twice running: a chain that is being written can look whole between two certificates.
func (c *certificate) reload() error {
	pair, err := c.read()
	settled := pair == c.seen
	if c.seen = pair; err != nil || !settled || pair == c.loaded {
		return err
	}
	return c.use(pair)
}

func (c *certificate) complain(err error) {
	switch {
	case err == nil:
		c.complaint = ""
	case err.Error() != c.complaint:
		c.complaint = err.Error()
		c.log.Error("the TLS files are unusable, so the last good certificate stays", "error", err, "expires", c.expiry())
	}
}

func (c *certificate) read() (pemPair, error) {
	cert, certErr := os.ReadFile(c.certFile)
	key, keyErr := os.ReadFile(c.keyFile)
	if keyErr != nil { // the path is left out, in case it is the key itself
		keyErr = fmt.Errorf("the key's file cannot be read: %w", errors.Unwrap(keyErr))
	}
	return pemPair{string(cert), string(key)}, errors.Join(certErr, keyErr)
}

func (c *certificate) use(pair pemPair) error {
	if cutShort(pair.cert) {
		return errors.New("the certificate's file has an unfinished PEM block")
	}
	parsed, err := tls.X509KeyPair([]byte(pair.cert), []byte(pair.key))
	if err != nil {
		return err
	}
	leaf := parsed.Leaf
	if now := time.Now(); now.Before(leaf.NotBefore) || now.After(leaf.NotAfter) {
		return fmt.Errorf("the certificate is valid only from %s to %s", leaf.NotBefore.Format(time.RFC3339), leaf.NotAfter.Format(time.RFC3339))
	}
	c.loaded = pair
	c.current.Store(&parsed)
	c.log.Info("loaded the TLS certificate", "names", leaf.DNSNames, "expires", leaf.NotAfter)
	return nil
}

// cutShort finds what tls.X509KeyPair would skip, to serve a chain without its end.
func cutShort(text string) bool {
	block, rest := pem.Decode([]byte(text))
	for block != nil {
		block, rest = pem.Decode(rest)
	}
	return strings.Contains(string(rest), "-----BEGIN")
}
