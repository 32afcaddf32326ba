package evidence

import (
	"slices"
	"time"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/auditlog"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/receipt"
	"github.com/mandated-ap2/mandated/sdjwt"
)

// verifyUnder verifies an event's receipt under the key and at the time that the event records.
func verifyUnder[R any](e *budget.Event, verify func(string, *mandate.Trust, time.Time) (*R, error)) (*R, error) {
	trust, err := trustOf(e.Data.Relied)
	if err != nil {
		return nil, err
	}
	return verify(e.Data.Receipt, trust, e.Data.VerifiedAt)
}

// paymentReceipt judges each receipt that ended the attempt, and describes the last: a late success follows a release.
func (r *record) paymentReceipt() Finding {
	f := notProvided("the attempt is %s, and no receipt has ended it", r.State)
	for _, e := range r.own {
		switch state := stateOf(e); {
		case f.Result == Failed:
		case isReport(e):
			f = r.processorsReceipt(e)
		case state == budget.Refused || state == budget.Expired || state == budget.Cancelled:
			f = r.ourReceipt(e)
		}
	}
	return f
}

func (r *record) processorsReceipt(e *budget.Event) Finding {
	verified, err := verifyUnder(e, receipt.VerifyPayment)
	if err != nil {
		return failed("%v", err)
	}
	claims := verified.Claims()
	named := r.spelling(claims.Reference)
	switch {
	case named == "":
		return failed("its reference %q is the hash of no spelling of the closed Payment Mandate on record", claims.Reference)
	case claims.Success != (stateOf(e) == budget.Succeeded):
		return failed("the attempt %s, and the receipt says otherwise", stateOf(e))
	case claims.Success:
		return passed("%s signed the payment %q for %s", e.Actor, claims.PaymentID, named)
	}
	return passed("%s signed the error %q for %s", e.Actor, claims.Error, named)
}

// spelling says in words what a reference is the hash of; blank if of nothing that was presented for this attempt.
func (r *record) spelling(reference string) string {
	if form := formOf(r.assessment.References, reference); form != "" {
		return "the closed Payment Mandate, by its " + form + " hash"
	}
	for _, e := range r.own {
		if !isSpelling(e) {
			continue
		}
		if a, err := replay(e.Data); err == nil && a.ID == r.AttemptID && formOf(a.References, reference) != "" {
			return "a resend of the closed Payment Mandate, by its " + formOf(a.References, reference) + " hash"
		}
	}
	return ""
}

func (r *record) ourReceipt(e *budget.Event) Finding {
	signed, caveat, err := r.verifyOurs(e.Data.Receipt)
	switch {
	case err != nil:
		return failed("the service's receipt: %v", err)
	case signed.References.SDHash != r.assessment.References.SDHash || reasonOf(signed.Refusal) != e.Data.Reason:
		return failed("the service's receipt is for another mandate or another decision than the log's")
	case signed.Refusal != nil:
		return passed("the service signed the refusal %s for the closed Payment Mandate, by its sd_hash hash%s", e.Data.Reason, caveat)
	}
	return passed("the service signed its acceptance%s", caveat)
}

// verifyOurs is only for a receipt that the log holds.
func (r *record) verifyOurs(token string) (signed *receipt.Mandate, caveat string, err error) {
	if signed, err := receipt.VerifyMandate(token, r.withdrawn); err == nil {
		return signed, ", with a key that it has since withdrawn: the log shows that the receipt is its own", nil
	}
	signed, err = receipt.VerifyMandate(token, r.ourKeys)
	return signed, "", err
}

// signersAmong returns the keys that signed one of the service's receipts for the attempt.
func (r *record) signersAmong(keys sdjwt.KeySet) []*sdjwt.PublicKey {
	return slices.DeleteFunc(auditlog.ReceiptKeys(keys).Keys, func(key *sdjwt.PublicKey) bool {
		return !slices.ContainsFunc(r.own, func(e *budget.Event) bool {
			_, err := receipt.VerifyMandate(e.Data.Receipt, sdjwt.KeySet{Keys: []*sdjwt.PublicKey{key}})
			return err == nil
		})
	})
}

// decided judges the service's own decision: that it accepted only what the user and the account allowed.
func (r *record) decided() Finding {
	a := r.assessment
	switch {
	case r.Reason != "":
		return passed("refused (%s), so no token was issued", r.Reason)
	case a.Refusal != nil:
		return failed("it was accepted, and should have been refused: %v", a.Refusal)
	case !r.Settings.Allow(a.Signer, r.Instrument):
		return failed("it was accepted, and the account's settings lack the signer %q or the instrument %q", a.Signer.Issuer, r.Instrument.ID)
	}
	allowed := passed("the issuer %q could sign for the account, which had the instrument %q", a.Signer.Issuer, r.Instrument.ID)
	if i := slices.IndexFunc(r.own, func(e *budget.Event) bool { return stateOf(e) == budget.Pending }); i >= 0 {
		f := r.ourReceipt(r.own[i])
		if f.Result == Failed {
			return f
		}
		allowed.Detail += "; " + f.Detail
	}
	return allowed
}
