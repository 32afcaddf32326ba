package sandbox

import (
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/mandated-ap2/mandated/verifier/api"
)

const keySuffix = ".key"

// Key returns the sandbox's API key for a role.
func (f Folder) Key(role api.Role) (string, error) { return f.read(string(role) + keySuffix) }

// Keep stores an API key that the sandbox made, so that [Folder.Owns] knows it.
func (f Folder) Keep(name, secret string) error {
	return f.write(url.PathEscape(name)+keySuffix, secret)
}

// Owns reports whether an API key is the sandbox's.
func (f Folder) Owns(secret string) bool {
	entries, _ := os.ReadDir(string(f)) // no folder, no keys
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		if !strings.HasSuffix(entry.Name(), keySuffix) {
			return false
		}
		kept, err := f.read(entry.Name())
		return err == nil && kept == secret
	})
}
