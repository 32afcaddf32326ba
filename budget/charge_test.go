package budget

import "testing"

func TestASharedPaymentIDHidesNoOther(t *testing.T) {
	w := newWorld(t)
	for range 25 {
		w.report(w.present(w.payment(1), ok), paid("n/a"), Applied)
	}
	w.report(w.present(w.payment(1), ok), paid("pay-1"), Applied)
	charges, err := w.ChargesPaidAs(t.Context(), "psp", []string{"n/a", "pay-1"})
	w.check(err)
	found := map[string]int{}
	for _, c := range charges {
		found[c.FoundBy]++
	}
	w.equal("charges by payment id", found, map[string]int{"n/a": 10, "pay-1": 1})
}
