package budget

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/mandate"
)

// An Event is one change, stored in the transaction that made it and never altered.
type Event struct {
	Account    string
	Seq        int64 // from 1, with no gaps, within the account
	At         time.Time
	Type       string
	Actor      string
	AttemptID  string
	MandateIDs []string
	Data       EventData
}

// EventData is what an event proves. It never holds a token or a credential.
type EventData struct {
	// Amount and Counters are on each change of an attempt's state. The counters
	// are those of MandateIDs, after the change.
	Amount   mandate.Amount `json:"amount,omitzero"`
	Counters []Counters     `json:"counters,omitempty"`

	// Presentation and Receipt are the exact bytes that came in or went out. The
	// presentation is stored apart, and a list of events leaves it out.
	AP2Version   string                `json:"ap2_version,omitempty"`
	Presentation *mandate.Presentation `json:"-"`
	Receipt      string                `json:"receipt,omitempty"`
	// Relied, Audiences, VerifiedAt and SettingsSeq say under which keys and names of
	// ours, at what time and under which of the account's settings they were judged.
	Relied      []mandate.Reliance `json:"relied,omitempty"`
	Audiences   []string           `json:"aud,omitempty"`
	VerifiedAt  time.Time          `json:"verified_at,omitzero"`
	SettingsSeq int64              `json:"settings_seq,omitzero"`

	Reason    mandate.Reason `json:"reason,omitempty"`
	PaymentID string         `json:"payment_id,omitempty"`
	Exception string         `json:"exception,omitempty"`
	Note      string         `json:"note,omitempty"`

	// Settings is an account's new settings; Subject and Setup are a party's or key's id and settings.
	Settings *Settings      `json:"settings,omitempty"`
	Subject  string         `json:"subject,omitempty"`
	Setup    jsontext.Value `json:"setup,omitempty"`
}

// Counters is how one mandate stood at an event.
type Counters struct {
	Max      *int64 `json:"max,omitempty"`
	Settled  int64  `json:"settled"`
	Reserved int64  `json:"reserved"`
	MaxUses  *int64 `json:"max_uses,omitempty"`
	Uses     int64  `json:"uses"`
}

func (m *Mandate) budgetMax() *int64 {
	if m.Terms.Budget == nil {
		return nil
	}
	return &m.Terms.Budget.Max
}

func countersOf(mandates []*Mandate) []Counters {
	counters := make([]Counters, len(mandates))
	for i, m := range mandates {
		counters[i] = Counters{Max: m.budgetMax(), Settled: m.Settled, Reserved: m.Reserved, MaxUses: m.Terms.MaxUses, Uses: m.Uses}
	}
	return counters
}

// clockActor is the actor of what a deadline does.
const clockActor = "clock"

// record numbers and stores an event of an account that is loaded, and returns its number.
func (b *book) record(event Event) int64 {
	account := b.account(event.Account)
	account.LastSeq++
	b.accounts.touch(account.ID)
	event.Seq, event.At = account.LastSeq, b.now
	b.events.add(eventKey{event.Account, event.Seq}, &event)
	return event.Seq
}

func (b *book) recordFor(a *Attempt, kind, actor string, data EventData) int64 {
	return b.record(Event{Account: a.Account, Type: kind, Actor: actor, AttemptID: a.ID, MandateIDs: a.MandateIDs, Data: data})
}
