package demo_test

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mandated-ap2/mandated/internal/demo"
)

const story = `Monday: the user signs a mandate for two grocers, one card and EUR 60.00 in all.

Tuesday: the agent asks to pay EUR 38.20 to Grocer A.
  pending    accepted, and held      spent  EUR 0.00  held EUR 38.20  left EUR 21.80
  succeeded  paid, and settled       spent EUR 38.20  held  EUR 0.00  left EUR 21.80

Thursday: the agent asks to pay EUR 19.90 to Grocer B.
  pending    accepted, and held      spent EUR 38.20  held EUR 19.90  left  EUR 1.90
  pending    resent, and held once   spent EUR 38.20  held EUR 19.90  left  EUR 1.90
  failed     declined, and released  spent EUR 38.20  held  EUR 0.00  left EUR 21.80

Saturday: the agent asks to pay EUR 25.00 to Grocer A.
  refused    budget_exceeded         spent EUR 38.20  held  EUR 0.00  left EUR 21.80

The agent is told: `

// expectNoDataLeft gives the test a temporary folder of its own, which PostgreSQL's user can enter.
func expectNoDataLeft(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(os.Chmod(dir, 0o755), os.Chmod(filepath.Dir(dir), 0o755)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", dir)
	t.Cleanup(func() {
		if left, err := filepath.Glob(filepath.Join(dir, "mandated-data-*")); err != nil || len(left) > 0 {
			t.Errorf("left behind: %v, %v", left, err)
		}
	})
}

func TestStory(t *testing.T) {
	expectNoDataLeft(t)
	var out strings.Builder
	if err := demo.Run(t.Context(), &out, slog.New(slog.DiscardHandler)); err != nil || !strings.HasPrefix(out.String(), story) {
		t.Errorf("got %v and\n%s\nwant\n%s", err, &out, story)
	}
}

// An interrupter presses Ctrl-C at the first line.
type interrupter context.CancelFunc

func (interrupt interrupter) Write(line []byte) (int, error) {
	interrupt()
	return len(line), nil
}

func TestInterrupted(t *testing.T) {
	expectNoDataLeft(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := demo.Run(ctx, interrupter(cancel), slog.New(slog.DiscardHandler)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v; want it cancelled", err)
	}
}
