package httpapi_test

import (
	"crypto/ed25519"
	"net/http"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/internal/evidence"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier"
)

// A fullFolder shows the test each receipt key, and keeps none.
type fullFolder chan *sdjwt.PrivateKey

func (f fullFolder) SaveSigningKey(key *sdjwt.PrivateKey) error { f <- key; return syscall.ENOSPC }
func (fullFolder) SaveLogKey(ed25519.PrivateKey) error          { return syscall.ENOSPC }

// startRotated returns one replica, and the receipt key that it has rotated to.
func startRotated(t *testing.T) (keyPair, *sdjwt.PrivateKey) {
	t.Parallel()
	folder := make(fullFolder, 2)
	s := st.StartWith(t, st.Options{Config: verifier.Config{KeyStore: folder}})
	p := keyPair{Service: s, other: s, t: t}
	p.end(p.signerOf(p.accept()), "rotate")
	return p, <-folder
}

func TestAKeyThatCannotBeSavedStillSigns(t *testing.T) {
	p, key := startRotated(t)
	equal(t, "signer", p.signerOf(p.accept()), key.Public().Thumbprint())
	equal(t, "signatures", verified(p.accept(), p.checkpoint(), p.published()), []bool{true, true})
	contains(t, "the log", p.Log.String(), "cannot save the new key")
}

func TestABundlesWithdrawnKeysDoNotVerifyItsSeal(t *testing.T) {
	p, stolen := startRotated(t)
	held := p.Hold(p.Allow(60_00), 38_20)
	p.end(stolen.Public().Thumbprint(), "withdraw")
	genuine := st.Read[evidence.Bundle](p.Auditor.Get(attemptPath(held) + "/evidence").Is(http.StatusOK))

	keys := evidence.Keys{Published: p.published(), Withdrawn: sdjwt.KeySet{Keys: genuine.WithdrawnKeys}, Seal: stolen}
	resealed, err := evidence.New(held.Attempt.ID, genuine.Checkpoint, genuine.Entries, keys)
	if err != nil {
		t.Fatal(err)
	}
	text, err := json.Marshal(resealed)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "withdrawn keys", len(resealed.WithdrawnKeys), 1)
	p.fails("checks", text, p.published(), "bundle")
}
