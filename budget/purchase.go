package budget

import (
	"cmp"
	"context"
	"slices"
)

// Standing is how a purchase stands, by its payment and its order together.
type Standing string

// The standings of a purchase.
const (
	InFlight    Standing = "pending"
	Paid        Standing = "paid"
	Complete    Standing = "complete"
	RefundDue   Standing = "refund_due"
	Refunded    Standing = "refunded" // what was due has gone back
	NotPaid     Standing = "not_paid"
	OrderUnpaid Standing = "order_unpaid"
)

// A Purchase is one checkout of one account, over all attempts to pay it.
type Purchase struct {
	Standing Standing
	OrderID  string
}

// Purchase returns how a purchase stands.
func (l *Ledger) Purchase(ctx context.Context, account, transactionID string) (Purchase, error) {
	key := Key{account, transactionID}
	gather := func(b *book) {
		b.accounts.want(account)
		b.purchases.want(key)
		b.orders.want(key)
	}
	return run(ctx, l, gather, func(b *book) (Purchase, error) {
		o := cmp.Or(b.orders.get(key), &order{})
		standing, _ := o.standing(b.live(key))
		return Purchase{Standing: standing, OrderID: o.OrderID}, nil
	})
}

func (b *book) live(purchase Key) []*Attempt {
	b.purchases.get(purchase)
	return slices.DeleteFunc(slices.Clone(b.byAccount[purchase.Account]), func(a *Attempt) bool { return !a.State.Live() || a.purchase() != purchase })
}

// standing takes the purchase's live attempts, and also returns the one that paid, if any.
func (o *order) standing(live []*Attempt) (Standing, *Attempt) {
	i := slices.IndexFunc(live, func(a *Attempt) bool { return a.State == Succeeded })
	switch {
	case i < 0 && len(live) > 0:
		return InFlight, nil
	case i < 0 && o.Placed:
		return OrderUnpaid, nil
	case i < 0:
		return NotPaid, nil
	case o.Placed:
		return Complete, live[i]
	case live[i].Seq <= o.FailedSeq && live[i].Refunded() == live[i].Amount.Minor:
		return Refunded, live[i]
	case live[i].Seq <= o.FailedSeq:
		return RefundDue, live[i]
	}
	return Paid, live[i]
}

// reviewPurchase runs when a payment or an order ends, and on a refund. It raises an exception if
// the two disagree, and closes it once they agree.
func (b *book) reviewPurchase(a *Attempt, actor string) {
	o := b.orders.get(a.purchase())
	if o == nil {
		return
	}
	switch standing, paid := o.standing(b.live(o.Key)); standing {
	case RefundDue:
		b.flag(o, finding{kind: Kind(standing), attempt: paid, actor: actor},
			"payment %q of %s went through, but the merchant reports that the order failed: confirm with it before refunding", paid.PaymentID, paid.Amount)
	case OrderUnpaid:
		b.flag(o, finding{kind: Kind(standing), attempt: a, actor: actor},
			"the merchant placed order %q, but the attempt to pay it is %s", o.OrderID, a.State)
	case Complete, Refunded:
		for _, id := range o.Exceptions {
			b.closeException(b.exceptions.get(Key{o.Account, id}), actor, "the purchase is "+string(standing))
		}
	}
}

func (b *book) flag(o *order, f finding, format string, args ...any) {
	o.Exceptions = including(o.Exceptions, b.raise(f, format, args...))
	b.orders.touch(o.Key)
}

func (a *Attempt) purchase() Key { return Key{a.Account, a.TransactionID} }
