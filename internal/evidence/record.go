package evidence

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/auditlog"
	"github.com/mandated-ap2/mandated/sdjwt"
)

// A record is what the signed log says of one attempt. Nothing else of a bundle gets into it.
type record struct {
	Summary
	events   []*budget.Event // of one account, in order
	own      []*budget.Event // those of the attempt
	decision *budget.Event
	ourKeys  sdjwt.KeySet // that sign the service's receipts
	// withdrawn comes from outside the log, and is used only once the seal has vouched for it.
	withdrawn sdjwt.KeySet
}

func (b *Bundle) open(attemptID string, keys sdjwt.KeySet) (*record, error) {
	checkpoint, err := auditlog.OpenCheckpoint(b.Checkpoint, keys)
	if err != nil {
		return nil, err
	}
	r := &record{ourKeys: auditlog.ReceiptKeys(keys), withdrawn: sdjwt.KeySet{Keys: b.WithdrawnKeys}}
	for _, entry := range b.Entries {
		e, err := vouched(checkpoint, entry)
		if err == nil {
			err = r.add(e, attemptID)
		}
		if err != nil {
			return nil, fmt.Errorf("entry %d: %w", entry.Index, err)
		}
	}
	if len(r.own) == 0 || !isDecision(r.own[0]) {
		return nil, fmt.Errorf("no entry holds the decision on attempt %q", attemptID)
	}
	r.decision = r.own[0]
	return r, r.summarise()
}

func vouched(checkpoint auditlog.Checkpoint, entry auditlog.Entry) (*budget.Event, error) {
	v, err := checkpoint.Vouch(entry)
	if err != nil {
		return nil, err
	}
	if v.PaymentMandateDigest != auditlog.Digest(entry.PaymentMandate) || v.CheckoutDigest != auditlog.Digest(entry.Checkout) {
		return nil, errors.New("a mandate or checkout that was presented has been left out")
	}
	e := &budget.Event{Account: v.Account, Seq: v.Seq, At: v.At.UTC(), Type: v.Type, Actor: v.Actor, AttemptID: v.AttemptID, MandateIDs: v.MandateIDs}
	if err := json.Unmarshal(v.Data, &e.Data); err != nil {
		return nil, err
	}
	return e, e.Data.Attach(entry.PaymentMandate, entry.Checkout)
}

func (r *record) add(e *budget.Event, attemptID string) error {
	if n := len(r.events); n > 0 && (e.Account != r.events[n-1].Account || e.Seq <= r.events[n-1].Seq) {
		return errors.New("it is of another account, repeated or out of order")
	}
	r.events = append(r.events, e)
	if e.AttemptID == attemptID {
		r.own = append(r.own, e)
	}
	return nil
}

func (r *record) summarise() (err error) {
	for _, e := range r.events {
		own := e.AttemptID == r.decision.AttemptID
		if own && stateOf(e) != "" {
			r.State = stateOf(e)
		}
		if own || isOrder(e) {
			r.History = append(r.History, Step{At: e.At, Type: e.Type, Actor: e.Actor, PaymentID: e.Data.PaymentID, Note: e.Data.Note, Receipt: e.Data.Receipt})
		}
	}
	if seq := r.decision.Data.SettingsSeq; seq != 0 {
		i := slices.IndexFunc(r.events, func(e *budget.Event) bool { return e.Seq == seq })
		if i < 0 {
			return fmt.Errorf("no entry holds the account's settings at the decision, its event %d", seq)
		}
		r.Settings = r.events[i].Data.Settings
	}
	r.Explanation, err = Explain(r.decision)
	return err
}

// reached reports whether the attempt was ever in a state.
func (r *record) reached(state budget.State) bool {
	return slices.ContainsFunc(r.own, func(e *budget.Event) bool { return stateOf(e) == state })
}
