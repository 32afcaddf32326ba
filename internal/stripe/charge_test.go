package stripe_test

import (
	"testing"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/stripetest"
)

func TestCharge(t *testing.T) {
	w := newWorld(t)
	for range 2 {
		if err := w.charge(); err != nil {
			t.Fatal(err)
		}
		w.want(budget.Succeeded, 1)
	}
}

func TestHang(t *testing.T) {
	w := newWorld(t, stripetest.ChargeThenHang)
	t.Log(w.charge())
	w.want(budget.Unknown, 1)
	w.runUntil(budget.Succeeded, 1)
}
