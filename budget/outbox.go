package budget

import (
	"slices"
	"strconv"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
)

// NoticeTypes lists the types of event that webhooks announce.
var NoticeTypes = append(column(States, func(s State) string { return "attempt." + string(s) }),
	"exception.opened", "exception.closed", "refund.recorded", "order.placed", "order.failed", "order.contradicted")

// A Notice is the body of a webhook.
type Notice struct {
	Type      string     `json:"type"`
	Timestamp time.Time  `json:"timestamp"`
	Data      NoticeData `json:"data"`
}

// NoticeData names what changed. It holds no token, credential, mandate, receipt or note.
type NoticeData struct {
	Account   string `json:"account,omitempty"`
	Seq       int64  `json:"seq"` // of the event in the account's history
	AttemptID string `json:"attempt_id,omitempty"`

	Reference     string         `json:"reference,omitempty"`
	TransactionID string         `json:"transaction_id,omitempty"`
	PayeeID       string         `json:"payee_id,omitempty"`
	Amount        mandate.Amount `json:"amount,omitzero"` // of the attempt, or of the refund
	Reason        mandate.Reason `json:"reason,omitempty"`
	PaymentID     string         `json:"payment_id,omitempty"`
	RefundID      string         `json:"refund_id,omitempty"`
	OrderID       string         `json:"order_id,omitempty"`

	ExceptionID string `json:"exception_id,omitempty"`
	Kind        Kind   `json:"kind,omitempty"`
}

func (e *Event) announced() bool { return slices.Contains(NoticeTypes, e.Type) }

// messageID is the webhook-id. The time keeps it apart from those of another database.
func (e *Event) messageID() string {
	return "msg_" + digest(e.Account, strconv.FormatInt(e.Seq, 10), e.At.Format(time.RFC3339Nano))
}

// notice describes an event of this batch. The rows may have changed again
// since the event, so it takes from them only what never changes.
func (b *book) notice(e *Event) Notice {
	data := NoticeData{Account: e.Account, Seq: e.Seq, AttemptID: e.AttemptID}
	switch e.Type {
	case "exception.opened", "exception.closed":
		exception := b.exceptions.rows[Key{e.Account, e.Data.Exception}]
		data.ExceptionID, data.Kind, data.Reference = exception.ID, exception.Kind, exception.Reference
	default:
		b.describeAttempt(e, &data)
	}
	return Notice{Type: e.Type, Timestamp: e.At, Data: data}
}

func (b *book) describeAttempt(e *Event, data *NoticeData) {
	a := b.attempts.rows[Key{e.Account, e.AttemptID}]
	data.Reference, data.TransactionID, data.PayeeID, data.Amount = a.References.SDHash, a.TransactionID, a.PayeeID, a.Amount
	data.Reason, data.PaymentID = e.Data.Reason, e.Data.PaymentID
	switch e.Type {
	case "refund.recorded":
		data.RefundID, data.Amount = e.Data.Subject, e.Data.Amount
	case "order.placed":
		data.OrderID = b.orders.rows[a.purchase()].OrderID
	}
}
