package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mandated-ap2/mandated/internal/terminal"
	"github.com/mandated-ap2/mandated/mandate"
)

// maxFileSize is the service's own limit on a request.
const maxFileSize = 1 << 20

// readText reads a file, or standard input for "-", as UTF-8. Its errors, like those of the other readers, are misuse.
func readText(cmd *cobra.Command, path string) ([]byte, error) {
	return readTextUpTo(cmd, path, maxFileSize)
}

func readTextUpTo(cmd *cobra.Command, path string, limit int) ([]byte, error) {
	in := cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, misuse{err}
		}
		defer file.Close()
		in = file
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(in, textunicode.BOMOverride(transform.Nop)), int64(limit)+1))
	switch {
	case err != nil:
		return nil, misuse{err}
	case len(text) > limit:
		return nil, misusef("%s is larger than %d MiB", fileName(path), limit>>20)
	case len(bytes.TrimSpace(text)) == 0:
		return nil, misusef("%s is empty", fileName(path))
	}
	return text, nil
}

func fileName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// readToken reads one JWT or chain, which may be wrapped over lines.
func readToken(cmd *cobra.Command, path string) (string, error) {
	text, err := readText(cmd, path)
	if err != nil {
		return "", err
	}
	token := strings.Join(strings.Fields(string(text)), "")
	if strings.ContainsAny(token[:1], `{["'`) {
		return "", misusef("%s holds JSON or quoted text, not a bare token", fileName(path))
	}
	return token, nil
}

// readJSON decodes a file, and refuses members that into does not have: they are likely typing errors.
func readJSON(cmd *cobra.Command, path string, into any) error {
	text, err := readText(cmd, path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, into, json.RejectUnknownMembers(true)); err != nil {
		return misusef("%s: %w", fileName(path), err)
	}
	return nil
}

func printJSON(cmd *cobra.Command, value any) error {
	text, err := json.Marshal(value, jsontext.WithIndent("  "), json.Deterministic(true))
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), terminal.SafeLines(string(text)))
	return err
}

// parseMoney reads "EUR 38.20" or "38.20 EUR".
func parseMoney(text string) (mandate.Amount, error) {
	words := strings.Fields(text)
	if len(words) != 2 {
		return mandate.Amount{}, misusef(`%q is not money: write a currency and an amount, such as "EUR 38.20"`, text)
	}
	currency, major := words[0], words[1]
	if unicode.IsLetter(rune(major[0])) {
		currency, major = major, currency
	}
	amount, err := mandate.ParseAmount(major, strings.ToUpper(currency))
	if err != nil {
		return mandate.Amount{}, misusef("%q is not money: %w", text, err)
	}
	return amount, nil
}

// safe makes text from a token or a server fit to print, on one line.
func safe(text string) string { return terminal.Safe(text) }
