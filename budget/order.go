package budget

import (
	"context"
	"slices"

	"github.com/mandated-ap2/mandated/mandate"
)

// An order is what the merchant has said of a purchase. Its ID is the transaction_id.
type order struct {
	Key     `json:"-"`
	Placed  bool   `json:"placed,omitzero"` // which is final
	OrderID string `json:"order_id,omitempty"`
	// FailedSeq is the newest attempt that an error spoke of. For a newer one the error does not count.
	FailedSeq int64 `json:"failed_seq,omitzero"`
	// Heard names the receipts so far, so that an old error, sent again, is not taken for a new one.
	Heard      []string `json:"heard,omitempty"`
	Exceptions []string `json:"exceptions,omitempty"`
}

// orderRoute keeps the references of Checkout Mandates apart from those of attempts.
func orderRoute(reference string) string { return orderPrefix + reference }

const orderPrefix = "order:"

// An OrderReport is a Checkout Receipt whose signature has verified.
type OrderReport struct {
	Reference string
	Success   bool
	OrderID   string
	Receipt   string
	ContentID string // names what was signed, whatever the signature's spelling
	// CheckoutMandate, if it came with the receipt and has its reference, is for TransactionID.
	CheckoutMandate string
	TransactionID   string

	// Signers is each merchant party that has the key which signed it.
	Signers []mandate.Reliance
	Lists   func(merchant, payeeID string) bool
}

// ReportOrder records a merchant's receipt, which moves no money. One that matches
// no attempt, or comes from the wrong merchant, is refused and kept as an exception.
func (l *Ledger) ReportOrder(ctx context.Context, r OrderReport) (Settlement, error) {
	var ofPurchase []Key
	if r.TransactionID != "" {
		var err error
		if ofPurchase, err = l.attemptsOfTransaction(ctx, r.TransactionID); err != nil {
			return Settlement{}, err
		}
	}
	gather := func(b *book) {
		b.wantNamed(orderRoute(r.Reference))
		for _, key := range ofPurchase {
			b.accounts.want(key.Account)
			b.attempts.want(key)
		}
	}
	return run(ctx, l, gather, func(b *book) (Settlement, error) {
		candidates := b.named(orderRoute(r.Reference))
		if !slices.ContainsFunc(candidates, accepted) {
			candidates = append(candidates, column(ofPurchase, b.attempts.get)...)
		}
		return r.decide(b, candidates)
	})
}

func accepted(a *Attempt) bool { return a.State != Refused }

func (r *OrderReport) decide(b *book, candidates []*Attempt) (Settlement, error) {
	if len(candidates) == 0 {
		return Settlement{}, r.reject(b, nil, mandate.Refuse(mandate.ReferenceUnknown,
			"no presentation came with a Checkout Mandate of the reference %q: send it as checkout_mandate", r.Reference))
	}
	first := candidates[0]
	if candidates = slices.DeleteFunc(candidates, func(a *Attempt) bool { return r.merchantOf(a) < 0 }); len(candidates) == 0 {
		return Settlement{}, r.reject(b, first, mandate.Refuse(mandate.WrongMerchant, "merchant %q does not list the payee of this purchase", r.Signers[0].Party))
	}
	if slices.ContainsFunc(candidates, accepted) {
		candidates = slices.DeleteFunc(candidates, func(a *Attempt) bool { return !accepted(a) })
	}
	a := slices.MaxFunc(candidates, func(a, b *Attempt) int { return int(a.Seq - b.Seq) })
	if slices.ContainsFunc(candidates, func(other *Attempt) bool { return other.purchase() != a.purchase() }) {
		return Settlement{}, r.reject(b, nil, mandate.Refuse(mandate.ReferenceAmbiguous, "the reference %q fits more than one purchase", r.Reference))
	}
	effect := r.apply(b, a, r.Signers[r.merchantOf(a)])
	return Settlement{Effect: effect, Attempt: *a}, nil
}

func (r *OrderReport) merchantOf(a *Attempt) int {
	return slices.IndexFunc(r.Signers, func(signer mandate.Reliance) bool { return r.Lists(signer.Party, a.PayeeID) })
}

func (r *OrderReport) apply(b *book, a *Attempt, signer mandate.Reliance) Effect {
	o := b.orders.get(a.purchase())
	if o == nil {
		o = &order{Key: a.purchase()}
		b.orders.add(o.Key, o)
	}
	effect := r.effectOn(o, a)
	if slices.Contains(o.Heard, r.ContentID) {
		return effect
	}
	o.Heard = append(o.Heard, r.ContentID)
	b.orders.touch(o.Key)
	actor, data := "merchant:"+signer.Party, r.evidence(b, signer)
	switch {
	case effect == Duplicate:
	case effect == Conflicting:
		b.recordFor(a, "order.contradicted", actor, data)
	case r.Success:
		o.Placed, o.OrderID = true, r.OrderID
		b.recordFor(a, "order.placed", actor, data)
	default:
		o.FailedSeq = a.Seq
		b.recordFor(a, "order.failed", actor, data)
	}
	if effect == Applied {
		b.reviewPurchase(a, actor)
	}
	return effect
}

func (r *OrderReport) effectOn(o *order, a *Attempt) Effect {
	switch {
	case o.Placed && (!r.Success || r.OrderID != o.OrderID):
		return Conflicting
	case o.Placed, slices.Contains(o.Heard, r.ContentID), !r.Success && a.Seq <= o.FailedSeq:
		return Duplicate
	}
	return Applied
}

func (r *OrderReport) evidence(b *book, signer mandate.Reliance) EventData {
	data := b.receiptEvidence(r.Receipt, signer)
	if r.CheckoutMandate != "" {
		data.Presentation = &mandate.Presentation{CheckoutMandate: r.CheckoutMandate}
	}
	return data
}

func (r *OrderReport) reject(b *book, a *Attempt, why *mandate.Refusal) error {
	signer := r.Signers[0]
	b.raise(finding{
		kind: Kind(why.Reason), about: digest(signer.Party, r.OrderID), attempt: a, reference: r.Reference,
		actor: "merchant:" + signer.Party, evidence: r.evidence(b, signer),
	}, "%s", why.Detail)
	return why
}
