// Package auditlog holds the formats of the audit log, and verifies them offline: leaves,
// signed checkpoints, proofs and exports. docs/log.md specifies each.
package auditlog

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// An Event is what one leaf of the log says.
type Event struct {
	Account    string    `json:"account"`
	Seq        int64     `json:"seq"`
	At         time.Time `json:"at"`
	Type       string    `json:"type"`
	Actor      string    `json:"actor"`
	AttemptID  string    `json:"attempt_id"`
	MandateIDs []string  `json:"mandate_ids"`
	// The digests stand for the two large texts. Each is a [Digest].
	PaymentMandateDigest string `json:"payment_mandate_sha256"`
	CheckoutDigest       string `json:"checkout_sha256"`
	// Data is the JSON of a budget.EventData, byte for byte as stored.
	Data jsontext.Value `json:"data"`
}

// Digest returns the SHA-256 of a text in hex, or "" for an empty text.
func Digest(text string) string {
	if text == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// AppendLeaf appends the event's leaf. It is spelt out here, not left to an
// encoder, since a change of one byte would break every proof.
func (e *Event) AppendLeaf(b []byte) []byte {
	b = quote(append(b, `{"account":`...), e.Account)
	b = strconv.AppendInt(append(b, `,"seq":`...), e.Seq, 10)
	b = e.At.UTC().AppendFormat(append(b, `,"at":"`...), "2006-01-02T15:04:05.000000Z")
	b = quote(append(b, `","type":`...), e.Type)
	b = quote(append(b, `,"actor":`...), e.Actor)
	b = quote(append(b, `,"attempt_id":`...), e.AttemptID)
	b = append(b, `,"mandate_ids":[`...)
	for i, id := range e.MandateIDs {
		if i > 0 {
			b = append(b, ',')
		}
		b = quote(b, id)
	}
	b = quote(append(b, `],"payment_mandate_sha256":`...), e.PaymentMandateDigest)
	b = quote(append(b, `,"checkout_sha256":`...), e.CheckoutDigest)
	return append(append(append(b, `,"data":`...), e.Data...), '}')
}

// quote writes a string as RFC 8785 does.
func quote(b []byte, text string) []byte {
	b, _ = jsontext.AppendQuote(b, text) // fails only on bad UTF-8, which the database does not store
	return b
}

func parseLeaf(leaf []byte) (e Event, err error) {
	if err := json.Unmarshal(leaf, &e); err != nil {
		return Event{}, fmt.Errorf("the leaf is not an event: %w", err)
	}
	return e, nil
}

func (e *Event) name() string { return eventName(e.Account, e.Seq) }

func eventName(account string, seq int64) string {
	return fmt.Sprintf("event %d of account %q", seq, account)
}
