package replica

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/internal/tlstest"
)

func TestOnlyAWholeAndValidPairReplacesTheCertificate(t *testing.T) {
	ca, soon := tlstest.NewCA(), time.Now().Add(time.Hour).Truncate(time.Second)
	later := soon.Add(time.Hour)
	first, next := ca.Issue(soon), ca.Issue(later)
	certFile, keyFile := filepath.Join(t.TempDir(), "cert"), filepath.Join(t.TempDir(), "key")
	write := func(pair tlstest.Pair) {
		if err := errors.Join(os.WriteFile(certFile, pair.Chain, 0o600), os.WriteFile(keyFile, pair.Key, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	write(first)
	var log strings.Builder
	c, err := loadCertificate(certFile, keyFile, slog.New(slog.NewTextHandler(&log, nil)))
	if err != nil {
		t.Fatal(err)
	}
	look := func(times int, when string, want time.Time) {
		t.Helper()
		for range times {
			c.complain(c.reload())
		}
		if !c.expiry().Equal(want) {
			t.Fatalf("%s, the certificate expires at %v; want %v", when, c.expiry(), want)
		}
	}

	for complaint, pair := range map[string]tlstest.Pair{
		"does not match":           {Chain: next.Chain, Key: first.Key},
		"unfinished PEM block":     {Chain: next.Chain[:len(next.Chain)-100], Key: next.Key},
		"PEM data in key input":    {Chain: next.Chain, Key: next.Key[:50]},
		"PEM data in certificate ": {Key: next.Key},
		"is valid only from":       ca.Issue(time.Now().Add(-time.Hour)),
	} {
		write(pair)
		if look(4, complaint, soon); strings.Count(log.String(), complaint) != 1 {
			t.Errorf("want %q once in:\n%s", complaint, &log)
		}
	}
	_ = os.Remove(keyFile)
	look(2, "with no key", soon)
	write(tlstest.Pair{Chain: next.Chain[:len(next.Chain)-len(ca.PEM)], Key: next.Key})
	look(1, "between two certificates of a chain", soon)
	write(next)
	look(2, "with the new pair", later)
}
