package auditlog

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/mandated-ap2/mandated/sdjwt"
)

// A Checkpoint commits to the first Size leaves of the log named Origin.
type Checkpoint struct {
	Origin string
	Size   int64
	Root   tlog.Hash
}

// An Entry is a leaf with the proof that a checkpoint covers it. The two texts may be left out.
type Entry struct {
	Index          int64       `json:"index"`
	Leaf           string      `json:"leaf"`
	PaymentMandate string      `json:"payment_mandate,omitempty"`
	Checkout       string      `json:"checkout,omitempty"`
	Proof          []tlog.Hash `json:"proof"`
}

func (c Checkpoint) body() string { return fmt.Sprintf("%s\n%d\n%s\n", c.Origin, c.Size, c.Root) }

// Sign returns the checkpoint as a signed note, in the format of c2sp.org/tlog-checkpoint.
func (c Checkpoint) Sign(key ed25519.PrivateKey) (string, error) {
	verifier, err := newVerifier(c.Origin, key.Public().(ed25519.PublicKey))
	if err != nil {
		return "", err
	}
	text, err := note.Sign(&note.Note{Text: c.body()}, signer{verifier, key})
	return string(text), err
}

// OpenCheckpoint reads a checkpoint that one of the set's log keys has signed.
func OpenCheckpoint(text string, keys sdjwt.KeySet) (Checkpoint, error) {
	c, ok := parseCheckpoint(text)
	if !ok {
		return Checkpoint{}, errors.New("the checkpoint does not start with an origin, a size and a root hash, each on a line")
	}
	verifiers, err := logVerifiers(c.Origin, keys)
	if err == nil {
		_, err = note.Open([]byte(text), verifiers)
	}
	if _, unknown := errors.AsType[*note.UnverifiedNoteError](err); unknown {
		return Checkpoint{}, errors.New("the checkpoint is signed by none of the log keys given")
	}
	if err != nil {
		return Checkpoint{}, fmt.Errorf("the checkpoint does not verify: %w", err)
	}
	return c, nil
}

func parseCheckpoint(text string) (Checkpoint, bool) {
	lines := strings.SplitN(text, "\n", 4)
	if len(lines) < 4 {
		return Checkpoint{}, false
	}
	size, badSize := strconv.ParseInt(lines[1], 10, 64)
	root, badRoot := tlog.ParseHash(lines[2])
	c := Checkpoint{Origin: lines[0], Size: size, Root: root}
	return c, badSize == nil && badRoot == nil && size >= 0 && strings.HasPrefix(text, c.body())
}

// Vouch returns an entry's event, if the checkpoint covers its leaf and the leaf covers its texts.
func (c Checkpoint) Vouch(entry Entry) (Event, error) {
	leaf := []byte(entry.Leaf)
	if tlog.CheckRecord(entry.Proof, c.Size, c.Root, entry.Index, tlog.RecordHash(leaf)) != nil {
		return Event{}, fmt.Errorf("the proof does not show that this is entry %d of the checkpoint's %d", entry.Index, c.Size)
	}
	event, err := parseLeaf(leaf)
	switch {
	case err != nil:
		return Event{}, err
	case entry.PaymentMandate != "" && Digest(entry.PaymentMandate) != event.PaymentMandateDigest:
		return Event{}, fmt.Errorf("the payment_mandate is not the one logged with %s", event.name())
	case entry.Checkout != "" && Digest(entry.Checkout) != event.CheckoutDigest:
		return Event{}, fmt.Errorf("the checkout is not the one logged with %s", event.name())
	}
	return event, nil
}
