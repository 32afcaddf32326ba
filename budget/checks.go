package budget

import (
	"cmp"
	"slices"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

// checkAuthority asks whether the user allowed this payment from this account.
// It interleaves the ledger's checks with the stateless ones, in order of precedence.
func (r *reservation) checkAuthority(b *book, mandates []*Mandate) *mandate.Refusal {
	settings := b.settings(r.Account)
	return cmp.Or(
		r.failedAt(mandate.StageValidity),
		r.checkSigner(settings),
		r.checkOwner(b),
		checkRevocation(b, mandates),
		r.failedAt(mandate.StageContent),
		checkInstrument(settings, r.draft.Instrument),
		r.Assessment.Refusal, // the checkout's, or any other: none may be passed over
	)
}

func (r *reservation) failedAt(stage mandate.Stage) *mandate.Refusal {
	if r.Assessment.Stage != stage {
		return nil
	}
	return r.Assessment.Refusal
}

func (r *reservation) checkSigner(settings *Settings) *mandate.Refusal {
	if settings == nil {
		return mandate.Refuse(mandate.AccountUnknown, "there is no account %q", r.Account)
	}
	signer := r.Assessment.Signer
	switch {
	case slices.ContainsFunc(settings.Signers, func(s Signer) bool { return s.admits(signer, r.draft.Instrument.ID) }):
		return nil
	case signer.Credential:
		return mandate.Refuse(mandate.SignerNotAllowed,
			"account %q has no signer with issuer %q and this credential's subject %q or holder %q",
			r.Account, signer.Issuer, cmp.Or(signer.Subject, signer.CredentialID), signer.Holder)
	}
	return mandate.Refuse(mandate.SignerNotAllowed, "no signer of account %q matches issuer %q and subject %q",
		r.Account, signer.Issuer, signer.Subject)
}

func (r *reservation) checkOwner(b *book) *mandate.Refusal {
	for _, id := range r.draft.MandateIDs {
		if owner := b.owners.get(id); owner != nil && owner.Account != r.Account && owner.Account != serviceAccount {
			return mandate.Refuse(mandate.OtherAccount, "mandate %s was first accepted for another account than %q", id, r.Account)
		}
	}
	return nil
}

func checkRevocation(b *book, mandates []*Mandate) *mandate.Refusal {
	for _, m := range mandates {
		if owner := b.owners.get(m.ID); m.Revoked || (owner != nil && owner.Account == serviceAccount) {
			return revoked(m.ID)
		}
	}
	return nil
}

func checkInstrument(settings *Settings, instrument mandate.Instrument) *mandate.Refusal {
	if settings.instrument(instrument.ID, instrument.Type) != nil {
		return nil
	}
	return mandate.Refuse(mandate.InstrumentUnknown, "the account has no instrument %q of type %q", instrument.ID, instrument.Type)
}

// checkPurchase names no other attempt, since that may be another client's.
func checkPurchase(b *book, a *Attempt) *mandate.Refusal {
	rivals := b.rivals(a)
	switch {
	case slices.ContainsFunc(rivals, func(rival *Attempt) bool { return rival.State == Succeeded }):
		return mandate.Refuse(mandate.PurchasePaid, "purchase %q has been paid", a.TransactionID)
	case len(rivals) > 0:
		return mandate.Refuse(mandate.PurchaseInFlight, "another attempt to pay purchase %q is %s", a.TransactionID, rivals[0].State)
	}
	return nil
}

func (b *book) hasUnknownLookalike(a *Attempt) bool {
	if b.account(a.Account).Unknown == 0 {
		return false
	}
	b.unknowns.get(a.lookalike())
	return slices.ContainsFunc(b.byAccount[a.Account], func(other *Attempt) bool {
		return other.State == Unknown && other.lookalike() == a.lookalike()
	})
}

// checkCounters checks occurrences, then spacing, then budget, each on the whole chain.
// It also says from when a new attempt could pass, if spacing is what stopped this one.
func checkCounters(mandates []*Mandate, a *Attempt) (refusal *mandate.Refusal, retryAt time.Time) {
	var uses, spacing, budget *mandate.Refusal
	for _, m := range mandates {
		uses = cmp.Or(uses, m.Terms.CheckUses(m.Uses))
		if next := m.NextAllowedAt(); next.After(a.CreatedAt) && next.After(retryAt) {
			retryAt = next
			spacing = mandate.Refuse(mandate.TooSoon, "the mandate is %s, and its next use is allowed from %s",
				m.Terms.Frequency, next.Format(time.RFC3339))
		}
		budget = cmp.Or(budget, m.Terms.CheckBudget(m.Settled+m.Reserved, a.Amount))
	}
	if uses != nil {
		return uses, time.Time{}
	}
	return cmp.Or(spacing, budget), retryAt
}
