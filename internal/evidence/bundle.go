package evidence

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/auditlog"
	"github.com/mandated-ap2/mandated/sdjwt"
)

// Format names this layout of a bundle.
const Format = "mandated-evidence/1"

// A Bundle is all that a third party needs to judge one attempt, but for the service's public keys.
type Bundle struct {
	Format     string           `json:"format"`
	Summary    Summary          `json:"summary"`
	Checkpoint string           `json:"checkpoint"`
	Entries    []auditlog.Entry `json:"entries"`
	// WithdrawnKeys signed receipts in the entries, and are no longer published. They verify
	// nothing else: it is the log that tells such a receipt from a thief's.
	WithdrawnKeys []*sdjwt.PublicKey `json:"withdrawn_keys,omitempty"`
	// Seal is the service's signature over the rest. The log proves that each
	// entry is genuine, and the seal that nobody has taken one out.
	Seal string `json:"seal"`
}

// A Summary is what the entries say, for people. Verification works it out again.
type Summary struct {
	State budget.State `json:"state"`
	Explanation
	Settings *budget.Settings `json:"settings"` // the account's, at the decision; nil if it was not enrolled
	History  []Step           `json:"history"`
}

// A Step is one event of the attempt, or a Checkout Receipt of its purchase.
type Step struct {
	At        time.Time `json:"at"`
	Type      string    `json:"type"`
	Actor     string    `json:"actor"`
	PaymentID string    `json:"payment_id,omitempty"`
	Note      string    `json:"note,omitempty"`
	Receipt   string    `json:"receipt,omitempty"`
}

// Keys are the service's keys.
type Keys struct {
	Published, Withdrawn sdjwt.KeySet
	Seal                 *sdjwt.PrivateKey
}

// New bundles the entries that [Gather] chose.
func New(attemptID, checkpoint string, entries []auditlog.Entry, keys Keys) (*Bundle, error) {
	b := &Bundle{Format: Format, Checkpoint: checkpoint, Entries: entries}
	r, err := b.open(attemptID, sdjwt.KeySet{Keys: slices.Concat(keys.Published.Keys, keys.Withdrawn.Keys)}) // the checkpoint's key may have just been withdrawn
	if err != nil {
		return nil, err
	}
	b.Summary, b.WithdrawnKeys = r.Summary, r.signersAmong(keys.Withdrawn)
	text, err := json.Marshal(b)
	if err != nil {
		return nil, err
	}
	digest, err := digestOf(text)
	if err != nil {
		return nil, err
	}
	b.Seal, err = keys.Seal.Sign(sealType, sealClaims{Digest: digest})
	return b, err
}

const sealType = "mandated-evidence+jwt"

type sealClaims struct {
	Digest string `json:"evidence_sha256"`
}

// digestOf hashes a bundle without its seal, in the form of RFC 8785, so that its layout may change.
func digestOf(bundle []byte) (string, error) {
	var members map[string]jsontext.Value
	if err := json.Unmarshal(bundle, &members); err != nil {
		return "", err
	}
	delete(members, "seal")
	text, err := json.Marshal(members)
	if err == nil {
		err = (*jsontext.Value)(&text).Canonicalize()
	}
	return sdjwt.SHA256.Sum(string(text)), err
}

func checkSeal(bundle []byte, seal string, keys sdjwt.KeySet) error {
	jwt, err := sdjwt.ParseJWT(seal)
	if err != nil {
		return fmt.Errorf("the seal cannot be read: %w", err)
	}
	if digest, err := digestOf(bundle); err != nil || digest != jwt.Claims.Text("evidence_sha256") {
		return errors.New("something was added, changed or taken out after the service sealed the bundle")
	}
	for _, key := range auditlog.ReceiptKeys(keys).Keys {
		if jwt.Verify(key) == nil {
			return nil
		}
	}
	return fmt.Errorf("none of the keys signed the seal, whose kid is %q", jwt.Header.KeyID)
}
