package evidence_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/internal/evidence"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/sdjwt"
)

func decode(t *testing.T, bundle []byte) (b evidence.Bundle) {
	t.Helper()
	if err := json.Unmarshal(bundle, &b); err != nil {
		t.Fatal(err)
	}
	return b
}

func TestTampering(t *testing.T) {
	s := start(t)
	_, held := s.complete()
	_, another := s.complete()
	bundle, other := s.bundle(held.Attempt.ID), decode(t, s.bundle(another.Attempt.ID))
	s.finds("PP PPPPP PP", s.edit(bundle, func(*evidence.Bundle) {}))

	type B = evidence.Bundle
	const byLog, bySummaryOrSeal = "F", "PF"
	for name, c := range map[string]struct {
		want   string
		change func(*B)
	}{
		"checkpoint":       {byLog, func(b *B) { b.Checkpoint = strings.Replace(b.Checkpoint, "\n", "\n1", 1) }},
		"leaf":             {byLog, func(b *B) { b.Entries[2].Leaf = other.Entries[2].Leaf }},
		"index":            {byLog, func(b *B) { b.Entries[2].Index++ }},
		"proof":            {byLog, func(b *B) { slices.Reverse(b.Entries[2].Proof) }},
		"payment mandate":  {byLog, func(b *B) { b.Entries[1].PaymentMandate = other.Entries[1].PaymentMandate }},
		"checkout mandate": {byLog, func(b *B) { b.Entries[1].Checkout = "" }},
		"order of entries": {byLog, func(b *B) { slices.Reverse(b.Entries) }},
		"repeated entry":   {byLog, func(b *B) { b.Entries = append(b.Entries, b.Entries[4]) }},
		"no settings":      {byLog, func(b *B) { b.Entries = b.Entries[1:] }},
		"no decision":      {byLog, func(b *B) { b.Entries = slices.Delete(b.Entries, 1, 2) }},
		"no entries":       {byLog, func(b *B) { b.Entries = nil }},
		"attempt":          {byLog, func(b *B) { b.Summary.AttemptID = another.Attempt.ID }},

		"amount":   {bySummaryOrSeal, func(b *B) { b.Summary.Amount.Minor++ }},
		"payee":    {bySummaryOrSeal, func(b *B) { b.Summary.Payee.Name = "Another" }},
		"state":    {bySummaryOrSeal, func(b *B) { b.Summary.State = "failed" }},
		"key":      {bySummaryOrSeal, func(b *B) { b.Summary.Relied[0].Key = s.Cast.Agent.Key.Public() }},
		"settings": {bySummaryOrSeal, func(b *B) { b.Summary.Settings.Signers = nil }},
		"counters": {bySummaryOrSeal, func(b *B) { b.Summary.Mandates[0].Before.Settled++ }},
		"receipt":  {bySummaryOrSeal, func(b *B) { b.Summary.History[2].Receipt = other.Summary.History[2].Receipt }},
		"verdict":  {bySummaryOrSeal, func(b *B) { b.Summary.Checks[0].Reason = "expired" }},
		"wording":  {bySummaryOrSeal, func(b *B) { b.Summary.Checks[0].Detail = "the user was present" }},
		"seal":     {bySummaryOrSeal, func(b *B) { b.Seal = other.Seal }},
		"no seal":  {bySummaryOrSeal, func(b *B) { b.Seal = "" }},
		"seal's signer": {bySummaryOrSeal, func(b *B) {
			jwt, _ := sdjwt.ParseJWT(b.Seal)
			b.Seal, _ = s.Cast.Agent.Key.Sign("mandated-evidence+jwt", map[string]string{"evidence_sha256": jwt.Claims.Text("evidence_sha256")})
		}},
		"the payment left out, with a summary to match": {bySummaryOrSeal, func(b *B) {
			b.Entries, b.Summary.History, b.Summary.State = b.Entries[:2], b.Summary.History[:1], "pending"
		}},
	} {
		t.Run(name, func(t *testing.T) {
			if report := (audit{s.Service, t}).finds(c.want, s.edit(bundle, c.change)); report.Attempt != nil {
				t.Error("the report shows an attempt")
			}
		})
	}
	s.finds(byLog, bytes.Replace(bundle, []byte("{"), []byte(`{"verdict":"paid",`), 1))
	audit{st.Start(t), t}.finds(byLog, bundle)
}

// Even the holder of the service's key cannot make a summary say what the log does not.
func TestSummaryIsComparedBeforeTheSeal(t *testing.T) {
	s := start(t)
	bundle := s.bundle(s.Hold(s.Allow(60_00), 38_20).Attempt.ID)
	report := s.finds("PF", s.edit(bundle, func(b *evidence.Bundle) { b.Summary.Amount.Minor = 1 }))
	if detail := report.Findings[1].Detail; !strings.Contains(detail, "summary differs") {
		t.Error(detail)
	}
}

func TestWhatIsNoBundle(t *testing.T) {
	for _, text := range []string{"", "[]", "{}", `{"format":"mandated-evidence/2"}`} {
		if report, err := evidence.Verify([]byte(text), sdjwt.KeySet{}); err == nil {
			t.Errorf("%q gives %+v", text, report)
		}
	}
}
