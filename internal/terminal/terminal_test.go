package terminal

import "testing"

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{
		"Café 東京 €":       "Café 東京 €",
		"a\x1b[2J\r\nb":   `a\u001b[2J\u000d\u000ab`,
		"\u009b\x7f":      `\u009b\u007f`,
		"\u202e\u200bx":   `\u202e\u200bx`,
		"\U000e0041 \xff": `\udb40\udc41 ` + "\ufffd",
	} {
		if got := Safe(text); got != want {
			t.Errorf("Safe(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestSafeLinesKeepsLineBreaks(t *testing.T) {
	if got, want := SafeLines("a\r\nb\n"), "a\\u000d\nb\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
