package main

import (
	"bytes"
	"io"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mandated-ap2/mandated/internal/sandbox"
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
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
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

// readKeyFile parses the file that a flag names or, with no such flag, the sandbox's file.
func readKeyFile[T any](cmd *cobra.Command, flag, sandboxFile string, parse func([]byte) (T, error)) (value T, err error) {
	path := cmd.Flag(flag).Value.String()
	if !cmd.Flags().Changed(flag) {
		var found bool
		if path, found = sandbox.File(sandboxFile); !found {
			return value, misusef("--%s is required, unless 'mandated serve --sandbox' has made a %s", flag, sandboxFile)
		}
		cmd.PrintErrf("Using the sandbox's %s for --%s.\n", sandboxFile, flag)
	}
	text, err := readText(cmd, path)
	if err != nil {
		return value, err
	}
	if value, err = parse(text); err != nil {
		return value, misusef("--%s %s: %w", flag, path, err)
	}
	return value, nil
}

// readFlagToken reads the token in the file that a flag names, if the flag was given.
func readFlagToken(cmd *cobra.Command, flag string, into *string) (err error) {
	if cmd.Flags().Changed(flag) {
		*into, err = readToken(cmd, cmd.Flag(flag).Value.String())
	}
	return err
}
