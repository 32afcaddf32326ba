package mandate

import (
	"cmp"
	"fmt"

	"github.com/mandated-ap2/mandated/sdjwt"
)

// preset is a member of the closed mandate that an open one has fixed.
type preset struct {
	member    string
	value     string // in words
	byWebsite bool   // it is a payee with no id
	kept      func(*review) bool
	presented func(*review) string
}

func (p preset) judge(r *review) Reason { return unless(p.kept(r), PresetChanged) }

func (p preset) explain(r *review) string {
	return fmt.Sprintf("%s is %s; the mandate fixes it as %s", p.member, p.presented(r), p.value)
}

func (m *openMandate) readPresets(members sdjwt.Object) error {
	return cmp.Or(
		readPreset(m, members, "payee", Merchant.validateAsEntry, presetPayee),
		readPreset(m, members, "payment_amount", Amount.Validate, presetAmount),
		readPreset(m, members, "payment_instrument", Instrument.validateAsEntry, presetInstrument),
		readPreset(m, members, "pisp", PISP.validate, presetPISP),
		readPreset(m, members, "execution_date", Date.validate, presetDate),
		readPreset(m, members, "transaction_id", validateTransactionID, presetTransactionID),
	)
}

func (m *openMandate) readCheckoutPresets(members sdjwt.Object) error {
	return cmp.Or(
		readPreset(m, members, "checkout_hash", validateTransactionID, presetCheckoutHash),
		readPreset(m, members, "checkout_jwt", nil, presetCheckoutJWT),
	)
}

func readPreset[T any](m *openMandate, members sdjwt.Object, name string, validate func(T) error, fix func(T) preset) error {
	value, err := optional(members, name, validate)
	if value != nil {
		p := fix(*value)
		p.member = name
		m.presets = append(m.presets, p)
	}
	return err
}

func presetPayee(payee Merchant) preset {
	return preset{
		value: payee.label(), byWebsite: payee.ID == "",
		kept:      func(r *review) bool { return r.isPayee(payee) },
		presented: func(r *review) string { return r.Payment.Payee.label() },
	}
}

func presetAmount(amount Amount) preset {
	return preset{
		value:     amount.String(),
		kept:      func(r *review) bool { return r.Payment.Amount == amount },
		presented: func(r *review) string { return r.Payment.Amount.String() },
	}
}

func presetInstrument(instrument Instrument) preset {
	return preset{
		value:     instrument.label(),
		kept:      func(r *review) bool { return r.Payment.Instrument.same(instrument) },
		presented: func(r *review) string { return r.Payment.Instrument.label() },
	}
}

func presetPISP(pisp PISP) preset {
	return preset{
		value:     pisp.label(),
		kept:      func(r *review) bool { return r.Payment.PISP != nil && *r.Payment.PISP == pisp },
		presented: func(r *review) string { return r.Payment.pispLabel() },
	}
}

func presetDate(date Date) preset {
	return preset{
		value: date.String(),
		kept:  func(r *review) bool { return r.signedDate.Time.Equal(date.Time) },
		presented: func(r *review) string {
			if r.signedDate.Time.IsZero() {
				return "absent"
			}
			return r.signedDate.String()
		},
	}
}

func presetTransactionID(id string) preset {
	return preset{
		value:     quote(id),
		kept:      func(r *review) bool { return r.Payment.TransactionID == id },
		presented: func(r *review) string { return quote(r.Payment.TransactionID) },
	}
}

func presetCheckoutHash(hash string) preset {
	return preset{
		value:     quote(hash),
		kept:      func(r *review) bool { return r.checkoutHash() == hash },
		presented: func(r *review) string { return quote(r.checkoutHash()) },
	}
}

func presetCheckoutJWT(jwt string) preset {
	return preset{
		value:     quote(jwt),
		kept:      func(r *review) bool { return r.checkoutHash() == r.checkout.closed().Hash().Sum(jwt) },
		presented: func(r *review) string { return "the JWT with the hash " + quote(r.checkoutHash()) },
	}
}

func (r *review) checkoutHash() string {
	return r.checkout.closed().content.Members.Text("checkout_hash")
}
