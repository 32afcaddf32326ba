package demo_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/mandated-ap2/mandated/internal/demo"
)

func TestHotel(t *testing.T) {
	expectNoDataLeft(t)
	var out strings.Builder
	if err := demo.Hotel(t.Context(), &out, slog.New(slog.DiscardHandler)); err != nil {
		t.Fatalf("got %v after\n%s", err, &out)
	}
	for text, times := range map[string]int{
		`Pay EUR 214.80 to "Hotel Aurora Lisbon"`: 1, "pay_quote       unknown": 2, "payment_status  succeeded": 1, "Charges at the stand-in: 1\n": 1,
	} {
		if strings.Count(out.String(), text) != times {
			t.Errorf("want %q %d times in\n%s", text, times, &out)
		}
	}
}
