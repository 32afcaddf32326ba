package budget

import (
	"context"
	"slices"

	"github.com/mandated-ap2/mandated/mandate"
)

// serviceAccount keeps the events and exceptions that belong to no account.
const serviceAccount = ""

// An Account is whose money a payment spends.
type Account struct {
	ID          string
	Settings    *Settings // nil unless it is enrolled
	SettingsSeq int64     // of the event that last changed them
	LastSeq     int64
	Unknown     int64 // how many of its attempts are in the state Unknown
	Usage       Usage
}

// Settings says who may sign for an account, and what it pays with.
type Settings struct {
	Signers     []Signer     `json:"signers"`
	Instruments []Instrument `json:"instruments"`
	Limits      Limits       `json:"limits,omitzero"`
}

// A Signer is an issuer that may sign for an account, perhaps only for one of its customers.
type Signer struct {
	Issuer  string `json:"issuer"`
	Subject string `json:"subject,omitempty"`
	Holder  string `json:"holder,omitempty"`
}

// An Instrument is an enrolled means of payment.
type Instrument struct {
	ID    string `json:"id"`
	Type  string `json:"type"`
	Label string `json:"label,omitempty"`
	// Credentials maps a processor, or AnyProcessor, to the provider's token.
	// In [Ledger.PutAccount], nil keeps the stored ones and an empty map removes them.
	Credentials map[string]string `json:"credentials,omitempty"`
}

// AnyProcessor stands for every processor in [Instrument.Credentials].
const AnyProcessor = "*"

func (i *Instrument) credentialFor(processor string) string {
	if credential, ok := i.Credentials[processor]; ok {
		return credential
	}
	return i.Credentials[AnyProcessor]
}

func (s *Settings) instrument(id, kind string) *Instrument {
	if s == nil {
		return nil
	}
	i := slices.IndexFunc(s.Instruments, func(in Instrument) bool { return in.ID == id && in.Type == kind })
	if i < 0 {
		return nil
	}
	return &s.Instruments[i]
}

func (s Signer) admits(signer mandate.Signer, instrumentID string) bool {
	switch {
	case s.Issuer != signer.Issuer,
		s.Subject != "" && s.Subject != signer.Subject && s.Subject != signer.CredentialID,
		s.Holder != "" && s.Holder != signer.Holder:
		return false
	case signer.Credential && s.Subject == "" && s.Holder == "":
		// A bank issues credentials to all its customers, so the issuer alone proves nothing.
		return signer.CredentialID != "" && signer.CredentialID == instrumentID
	}
	return true
}

// withoutSecrets returns the settings as an event may show them: which
// processors have a credential, but not what it is.
func (s *Settings) withoutSecrets() *Settings {
	public := *s
	public.Instruments = slices.Clone(s.Instruments)
	for i, instrument := range s.Instruments {
		public.Instruments[i].Credentials = map[string]string{}
		for processor := range instrument.Credentials {
			public.Instruments[i].Credentials[processor] = "(secret)"
		}
	}
	return &public
}

// PutAccount enrols an account or replaces its settings.
func (l *Ledger) PutAccount(ctx context.Context, actor, id string, settings Settings) (Account, error) {
	return run(ctx, l, func(b *book) { b.accounts.want(id) }, func(b *book) (Account, error) {
		account := b.account(id)
		next := settings
		next.Instruments = slices.Clone(settings.Instruments)
		for i, instrument := range next.Instruments {
			if old := account.Settings.instrument(instrument.ID, instrument.Type); old != nil && instrument.Credentials == nil {
				next.Instruments[i].Credentials = old.Credentials
			}
		}
		return b.configure(account, &next, "account.put", actor), nil
	})
}

// EditLimits changes an enrolled account's limits, and nothing else.
func (l *Ledger) EditLimits(ctx context.Context, actor, id string, edit func(Limits) Limits) (Account, error) {
	return run(ctx, l, func(b *book) { b.accounts.want(id) }, func(b *book) (Account, error) {
		if b.settings(id) == nil {
			return Account{}, ErrNotFound
		}
		next := *b.settings(id)
		next.Limits = edit(next.Limits)
		return b.configure(b.account(id), &next, "account.limited", actor), nil
	})
}

// DeleteAccount forgets an account's settings and credentials. Its history and its holds stay.
func (l *Ledger) DeleteAccount(ctx context.Context, actor, id string) error {
	return l.onAccount(ctx, id, func(b *book) error {
		if b.settings(id) == nil {
			return ErrNotFound
		}
		b.configure(b.account(id), nil, "account.deleted", actor)
		return nil
	})
}

// onAccount runs an operation that needs only an account's row, and has no result.
func (l *Ledger) onAccount(ctx context.Context, id string, decide func(*book) error) error {
	_, err := run(ctx, l, func(b *book) { b.accounts.want(id) }, func(b *book) (none, error) { return none{}, decide(b) })
	return err
}

// configure returns the account without its usage, which later operations go on changing.
func (b *book) configure(account *Account, settings *Settings, eventType, actor string) Account {
	event := Event{Account: account.ID, Type: eventType, Actor: actor}
	var limits Limits
	if settings != nil {
		limits, event.Data.Settings = settings.Limits, settings.withoutSecrets()
	}
	account.Settings, account.SettingsSeq, account.Usage = settings, b.record(event), b.usageUnder(account, limits)
	b.configured[account.ID] = account
	return Account{ID: account.ID, Settings: settings, SettingsSeq: account.SettingsSeq}
}
