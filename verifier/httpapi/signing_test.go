package httpapi_test

import (
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/internal/auditlog"
	"github.com/mandated-ap2/mandated/internal/evidence"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/receipt"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// A keyPair is two replicas. An admin ends the keys of the holder by calling the other.
type keyPair struct {
	*st.Service // the holder
	other       *st.Service
	t           *testing.T

	receiptKey, logKey string // the holder's first
}

func startKeyPair(t *testing.T) keyPair {
	p := keyPair{Service: start(t), t: t}
	for _, key := range p.listed() {
		if key.Signs == "receipts" {
			p.receiptKey = key.ID
		} else {
			p.logKey = key.ID
		}
	}
	p.other = p.Replica()
	return p
}

func (p keyPair) listed() []api.SigningKey {
	return st.Read[api.SigningKeys](p.Auditor.Get("/v1/signing-keys")).Keys
}

func (p keyPair) published() sdjwt.KeySet {
	return st.Read[sdjwt.KeySet](p.other.Anonymous.Get("/.well-known/jwks.json"))
}

func (p keyPair) end(id, verb string) api.SigningKey {
	return st.Read[api.SigningKey](p.other.Admin.Post(st.Path("/v1/signing-keys", id, verb), api.Note{Note: "the disk was sold"}))
}

// replace ends both of the holder's keys, and waits until it has the next.
func (p keyPair) replace(verb string) {
	p.end(p.receiptKey, verb)
	p.end(p.logKey, verb)
	p.Eventually("the holder has published new keys", func() bool { return len(p.listed()) == 6 })
}

func (p keyPair) accept() string { return p.Hold(p.Allow(60_00), 1_00).Receipt }

func (p keyPair) signerOf(token string) string {
	jwt, err := sdjwt.ParseJWT(token)
	if err != nil {
		p.t.Fatal(err)
	}
	return jwt.Header.KeyID
}

func (p keyPair) checkpoint() string {
	return st.Read[api.LogCheckpoint](p.Auditor.Get("/v1/log/checkpoint")).Checkpoint
}

// verified says whether a receipt and a checkpoint each verify.
func verified(token, checkpoint string, keys sdjwt.KeySet) []bool {
	_, badReceipt := receipt.VerifyMandate(token, keys)
	_, badCheckpoint := auditlog.OpenCheckpoint(checkpoint, keys)
	return []bool{badReceipt == nil, badCheckpoint == nil}
}

func (p keyPair) bundle(d api.Decision) []byte {
	return p.Auditor.Get(attemptPath(d) + "/evidence").Is(http.StatusOK).Body
}

// judge returns the details of a bundle's checks, and the names of those that failed.
func (p keyPair) judge(bundle []byte, keys sdjwt.KeySet) (details string, failed []string) {
	report, err := evidence.Verify(bundle, keys)
	if err != nil {
		p.t.Fatal(err)
	}
	for _, f := range report.Findings {
		if details += f.Name + ": " + f.Detail + "\n"; f.Result == evidence.Failed {
			failed = append(failed, f.Name)
		}
	}
	return details, failed
}

func (p keyPair) fails(what string, bundle []byte, keys sdjwt.KeySet, want ...string) {
	p.t.Helper()
	_, failed := p.judge(bundle, keys)
	equal(p.t, what, failed, want)
}

func (p keyPair) sql(statement string) {
	if _, err := p.other.Database.Pool.Exec(p.t.Context(), statement); err != nil {
		p.t.Fatal(err)
	}
}

func TestWhatARotatedKeySignedStillVerifies(t *testing.T) {
	p := startKeyPair(t)
	held, checkpoint, saved := p.Hold(p.Allow(60_00), 38_20), p.checkpoint(), p.published()
	bundle := p.bundle(held)
	p.replace("rotate")

	equal(t, "the old signatures", verified(held.Receipt, checkpoint, p.published()), []bool{true, true})
	equal(t, "the new ones", verified(p.accept(), p.checkpoint(), p.published()), []bool{true, true})
	equal(t, "the new ones under the old keys", verified(p.accept(), p.checkpoint(), saved), []bool{false, false})
	p.fails("the old bundle", bundle, p.published())
	equal(t, "a repeat", p.end(p.receiptKey, "rotate").State, api.KeyRetired)
	equal(t, "pages", pagedIDs(p.Auditor, "/v1/signing-keys", "keys"), each(p.listed(), func(k api.SigningKey) string { return k.ID }))

	equal(t, "a retired key that turns out stolen", p.end(p.logKey, "withdraw").State, api.KeyWithdrawn)
	equal(t, "the old signatures", verified(held.Receipt, checkpoint, p.published()), []bool{true, false})
	equal(t, "events", changesTo(p.Service, p.receiptKey), []string{"signing_key.added by service", "signing_key.retired by admin:operator"})
	equal(t, "events", changesTo(p.Service, p.logKey)[1:], []string{"log_key.retired by admin:operator", "log_key.withdrawn by admin:operator"})
}

func TestAWithdrawnKeyVerifiesNothingAndTheLogStillProvesThePayment(t *testing.T) {
	p := startKeyPair(t)
	order := p.Order(p.Allow(60_00), 38_20)
	held, cancelled := st.Read[api.Decision](p.Agent.Post("/v1/presentations", order)), p.Hold(p.Allow(60_00), 2_00)
	p.Agent.Post(attemptPath(cancelled)+"/cancel", nil).Is(http.StatusOK)
	checkpoint, saved, bundle := p.checkpoint(), p.published(), p.bundle(held)
	p.replace("withdraw")
	current := p.published()

	equal(t, "the old signatures", verified(held.Receipt, checkpoint, current), []bool{false, false})
	equal(t, "the new ones", verified(p.accept(), p.checkpoint(), current), []bool{true, true})
	equal(t, "a resend's receipt", st.Read[api.Decision](p.Agent.Post("/v1/presentations", order)).Receipt, held.Receipt)
	p.fails("the old bundle, which a thief could have made", bundle, current, "log")
	p.fails("the old bundle under the old keys", bundle, saved)
	p.fails("a new bundle under the old keys", p.bundle(held), saved, "log")
	for _, d := range []api.Decision{held, cancelled} {
		details, failed := p.judge(p.bundle(d), current)
		equal(t, "failures of a new bundle", failed, nil)
		contains(t, "its checks", details, "since withdrawn")
	}
	lacks(t, "another payment's bundle", string(p.bundle(p.Hold(p.Allow(60_00), 3_00))), "withdrawn_keys")
}

func TestABundleSealedWithAWithdrawnKeyFails(t *testing.T) {
	p := startKeyPair(t)
	bundle := p.bundle(p.Hold(p.Allow(60_00), 38_20))
	p.end(p.receiptKey, "withdraw")
	p.fails("checks", bundle, p.published(), "bundle")
}

func TestAWithdrawalNeedsANoteAndIsFinal(t *testing.T) {
	p := startKeyPair(t)
	path := st.Path("/v1/signing-keys", p.receiptKey, "withdraw")
	contains(t, "detail", p.Admin.Post(path, `{}`).Problem(http.StatusBadRequest, "bad_request").Detail, "note")
	p.Admin.Post("/v1/signing-keys/none/withdraw", api.Withdrawal{Note: "stolen"}).Problem(http.StatusNotFound, "not_found")

	withdrawn := st.Read[api.SigningKey](p.Admin.Post(path, api.Withdrawal{Note: "stolen"}))
	if p.signerOf(p.accept()) == p.receiptKey {
		t.Error("the replica that took the call still signs with the key")
	}
	p.Clock.Advance(time.Second)
	for _, verb := range []string{"withdraw", "rotate"} {
		again := p.end(p.receiptKey, verb)
		equal(t, verb+" again", []any{again.State, again.WithdrawnAt, again.RetiredAt.IsZero()}, []any{api.KeyWithdrawn, withdrawn.WithdrawnAt, true})
	}
	equal(t, "events", changesTo(p.Service, p.receiptKey)[1:], []string{"signing_key.withdrawn by admin:operator"})
	contains(t, "the history", string(p.Auditor.Get("/v1/history").Body), `"note":"stolen"`)
}

func TestAReplicaThatCannotPublishItsNextKeySignsNothing(t *testing.T) {
	p := startKeyPair(t)
	held := p.Hold(p.Allow(60_00), 38_20)
	p.sql(`CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
		CREATE TRIGGER no_room BEFORE INSERT ON signing_keys EXECUTE FUNCTION no_room()`)
	p.end(p.receiptKey, "withdraw")
	present := func() *st.Reply { return p.Agent.Post("/v1/presentations", p.Order(p.Allow(60_00), 1_00)) }
	p.Eventually("the holder stops", func() bool { return present().Status != http.StatusCreated })
	for _, reply := range []*st.Reply{present(), p.Agent.Post(attemptPath(held)+"/cancel", nil)} {
		equal(t, "receipt", reply.Problem(http.StatusServiceUnavailable, "unavailable").Receipt, "")
	}

	p.sql(`DROP TRIGGER no_room ON signing_keys`)
	equal(t, "the next signatures", verified(p.accept(), p.checkpoint(), p.published()), []bool{true, true})
	equal(t, "keys", len(p.listed()), 5)
}

// Refusals are signed in the ledger's writer, which also publishes the next key.
func TestPaymentsGoOnWhileKeysAreWithdrawn(t *testing.T) {
	p := startKeyPair(t)
	var agents sync.WaitGroup
	var done atomic.Bool
	for range 4 {
		agents.Go(func() {
			for open := p.Allow(1_00); !done.Load(); {
				reply := p.Agent.Post("/v1/presentations", p.Order(open, 2_00))
				if !slices.Contains([]int{http.StatusUnprocessableEntity, http.StatusServiceUnavailable}, reply.Status) {
					t.Error(reply)
				}
			}
		})
	}
	defer agents.Wait()
	defer done.Store(true)
	for range 5 {
		p.Admin.Post(st.Path("/v1/signing-keys", p.signerOf(p.accept()), "withdraw"), api.Withdrawal{Note: "stolen"}).Is(http.StatusOK)
	}
	equal(t, "keys", []int{len(p.listed()), len(p.published().Keys)}, []int{9, 4})
}
