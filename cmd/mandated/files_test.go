package main

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func withInput(text string) *cobra.Command {
	cmd := new(cobra.Command)
	cmd.SetIn(strings.NewReader(text))
	return cmd
}

func TestTokensAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"a.b~", "a.b~\r\n", "\ufeffa.b~\n", "  a.\r\n\tb~\n\n",
		"\xff\xfea\x00.\x00b\x00~\x00\r\x00\n\x00", "\xfe\xff\x00a\x00.\x00b\x00~",
	} {
		if got, err := readToken(withInput(text), "-"); got != "a.b~" || err != nil {
			t.Errorf("%q is read as %q, %v", text, got, err)
		}
	}
}

func TestUnreadableTokensNameTheCause(t *testing.T) {
	for cause, text := range map[string]string{
		"is empty":          "\ufeff\r\n",
		"larger than 1 MiB": strings.Repeat("a", maxFileSize+1),
		"not a bare token":  `{"token": "a.b~"}`,
	} {
		if _, err := readToken(withInput(text), "-"); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}
