package auditlog

import (
	"bufio"
	"bytes"
	"crypto/ed25519"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	logKey  = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	logKeys = sdjwt.KeySet{Keys: []*sdjwt.PublicKey{must(PublicKey(logKey))}}
)

func TestALeafIsByteExact(t *testing.T) {
	e := Event{
		Account: "é<\"\n\x01", Seq: 7, At: time.Date(2026, 3, 2, 13, 0, 0, 5e8, time.FixedZone("", 3600)), Type: "attempt.pending", Actor: "agent:a",
		AttemptID: "x", MandateIDs: []string{"m", "n"}, PaymentMandateDigest: Digest("abc"), CheckoutDigest: Digest(""), Data: []byte(`{ "b": 1.0 }`),
	}
	const want = `{"account":"é<\"\n\u0001","seq":7,"at":"2026-03-02T12:00:00.500000Z","type":"attempt.pending","actor":"agent:a","attempt_id":"x",` +
		`"mandate_ids":["m","n"],"payment_mandate_sha256":"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad","checkout_sha256":"","data":{ "b": 1.0 }}`
	if got := string(e.AppendLeaf(nil)); got != want {
		t.Errorf("the leaf is\n%s, want\n%s", got, want)
	}
}

func TestLogKeysAndReceiptKeysDoNotMix(t *testing.T) {
	plain := must(sdjwt.NewPublicKey(logKey.Public(), "receipts"))
	if _, err := OpenCheckpoint(must(Checkpoint{Origin: "test"}.Sign(logKey)), sdjwt.KeySet{Keys: []*sdjwt.PublicKey{plain}}); err == nil {
		t.Error("a receipt key verified a checkpoint")
	}
	if logKeys.Keys[0].Supports(sdjwt.EdDSA) || len(ReceiptKeys(logKeys).Keys) > 0 {
		t.Error("a log key can verify a receipt")
	}
}

func step(seq int64, attemptID, state string, amount, settled, reserved, uses int64) Event {
	return Event{Account: "a", Seq: seq, Type: "attempt." + state, AttemptID: attemptID, MandateIDs: []string{"m"}, Data: fmt.Appendf(nil,
		`{"amount":{"amount":%d,"currency":"EUR"},"counters":[{"max":100,"settled":%d,"reserved":%d,"uses":%d}]}`, amount, settled, reserved, uses)}
}

// export signs whatever it is given, as a dishonest service would.
func export(w io.Writer, events iter.Seq[Event]) {
	var hashes tree
	for e := range events {
		hashes.add(tlog.RecordHash(e.AppendLeaf(nil)))
	}
	must(0, WriteLines(w, api.LogCheckpoint{Checkpoint: must(Checkpoint{"test", hashes.size, hashes.root()}.Sign(logKey)), Size: hashes.size}))
	var index int64
	for e := range events {
		leaf := e.AppendLeaf(nil)
		must(0, WriteLines(w, Line{index, tlog.RecordHash(leaf), string(leaf)}))
		index++
	}
}

func TestBudgetsAreRecomputed(t *testing.T) {
	hold := step(1, "x", "pending", 60, 0, 60, 1)
	for name, c := range map[string]struct {
		events []Event
		want   string
	}{
		"an empty log":   {},
		"a late success": {events: []Event{hold, step(2, "x", "expired", 60, 0, 0, 0), step(3, "y", "pending", 90, 0, 90, 1), step(4, "x", "succeeded", 60, 60, 90, 2)}},
		"a refusal after a late success": {events: []Event{
			hold, step(2, "x", "expired", 60, 0, 0, 0), step(3, "y", "pending", 50, 0, 50, 1), step(4, "x", "succeeded", 60, 60, 50, 2), step(5, "z", "refused", 1, 60, 50, 2),
		}},
		"overspending":   {[]Event{hold, step(2, "y", "pending", 41, 0, 101, 2)}, `takes mandate "m" past its limits, to 101`},
		"a false count":  {[]Event{hold, step(2, "y", "pending", 41, 0, 41, 1)}, "add up to 0, 101 and 2"},
		"a refill":       {[]Event{hold, step(2, "x", "succeeded", 60, 60, 0, 1), step(3, "x", "failed", 60, 0, 0, 0)}, "cannot follow"},
		"another amount": {[]Event{hold, step(2, "x", "succeeded", 10, 10, 50, 1)}, "its attempt had 60"},
		"a gap":          {[]Event{hold, step(3, "x", "submitted", 60, 0, 60, 1)}, `account "a" skips event 2`},
	} {
		var text bytes.Buffer
		var found strings.Builder
		export(&text, slices.Values(c.events))
		must(Audit{Keys: logKeys, Found: func(f Finding) { found.WriteString(f.Detail) }}.Verify(&text))
		if !strings.Contains(found.String(), c.want) || (c.want == "") != (found.Len() == 0) {
			t.Errorf("%s: found %q, want %q", name, &found, c.want)
		}
	}
}

func TestATableKeepsValuesAcrossChunks(t *testing.T) {
	const size = 2*chunkSize + 1
	values := newTable[int]()
	for i := range 2 * size {
		values.set(keyOf("a", fmt.Sprint(i%size)), i)
	}
	for i := range size + 1 {
		if got, found := values.get(keyOf("a", fmt.Sprint(i))); found != (i < size) || (found && got != i+size) {
			t.Fatalf("key %d has %d, %t", i, got, found)
		}
	}
}

// BenchmarkVerify reads a million holds, under 100,000 mandates of 10,000 accounts.
func BenchmarkVerify(b *testing.B) {
	file := must(os.Create(filepath.Join(b.TempDir(), "log.jsonl")))
	defer file.Close()
	out, receipt := bufio.NewWriter(file), strings.Repeat("r", 700)
	export(out, func(yield func(Event) bool) {
		for i, more := int64(0), true; i < 1e6 && more; i++ {
			e := step(i/1e4+1, fmt.Sprint("attempt", i), "pending", 1, 0, i/1e5+1, i/1e5+1)
			e.Account, e.MandateIDs[0], e.PaymentMandateDigest = fmt.Sprint("account", i%1e4), Digest(fmt.Sprint(i%1e5)), Digest(e.AttemptID)
			e.Data = fmt.Appendf(e.Data[:len(e.Data)-1], `,"receipt":"%s"}`, receipt)
			more = yield(e)
		}
	})
	must(0, out.Flush())
	for b.Loop() {
		must(file.Seek(0, io.SeekStart))
		must(Audit{Keys: logKeys, Found: func(f Finding) { b.Fatal(f) }, Progress: func(Summary) {}}.Verify(file))
	}
}
