package budget

import (
	"context"
	"slices"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

const maxRefunds = 100

// A Refund is money that went back for a settled payment. We record it and do not make it. It refills no budget.
type Refund struct {
	ID    string    `json:"id"`
	Minor int64     `json:"amount"`
	At    time.Time `json:"at"`
}

// Refunded is the sum of the attempt's refunds, in minor units.
func (a *Attempt) Refunded() (sum int64) {
	for _, refund := range a.Refunds {
		sum += refund.Minor
	}
	return sum
}

// RecordRefund notes a refund once, however often it is reported.
func (l *Ledger) RecordRefund(ctx context.Context, actor string, key Key, id string, amount mandate.Amount, note string) (Attempt, error) {
	return l.change(ctx, key, func(b *book, a *Attempt) error {
		i := slices.IndexFunc(a.Refunds, func(r Refund) bool { return r.ID == id })
		left := mandate.Amount{Minor: a.Amount.Minor - a.Refunded(), Currency: a.Amount.Currency}
		switch {
		case a.State != Succeeded:
			return conflict(WrongState, "the attempt is %s, and only a payment that succeeded can be refunded", a.State)
		case amount.Currency != left.Currency:
			return mandate.Refuse(mandate.CurrencyMismatch, "the refund is %s, and the payment was %s", amount, a.Amount)
		case i >= 0 && a.Refunds[i].Minor == amount.Minor:
			return nil
		case i >= 0:
			return conflict(RefundDiffers, "refund %q is recorded as %s, not %s", id, mandate.Amount{Minor: a.Refunds[i].Minor, Currency: left.Currency}, amount)
		case amount.Minor > left.Minor:
			return mandate.Refuse(RefundTooLarge, "the refund is %s, and %s of the payment has not been refunded", amount, left)
		case len(a.Refunds) == maxRefunds:
			return mandate.Refuse(RefundTooLarge, "a payment can have at most %d refunds", maxRefunds)
		}
		a.Refunds = append(slices.Clip(a.Refunds), Refund{ID: id, Minor: amount.Minor, At: b.now})
		b.attempts.touch(a.Key)
		b.recordFor(a, "refund.recorded", actor, EventData{Amount: amount, PaymentID: a.PaymentID, Subject: id, Note: note})
		b.reviewPurchase(a, actor)
		return nil
	})
}
