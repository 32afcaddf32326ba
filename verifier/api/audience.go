package api

import (
	"errors"
	"fmt"
	"strings"
)

const dryRunPrefix = "dry-run:"

// DryRunAudience returns the audience that a verifier of this name takes in a dry run, and never otherwise.
// A request's dry_run is not signed, so this is how an agent signs a mandate that cannot pay.
func DryRunAudience(name string) string { return dryRunPrefix + name }

// CheckAudiences fails if a verifier may not have these names.
func CheckAudiences(names []string) error {
	for _, name := range names {
		switch {
		case name == "":
			return errors.New("an audience cannot be empty")
		case strings.HasPrefix(name, dryRunPrefix):
			return fmt.Errorf("the audience %q starts with %q, which is kept for mandates that cannot pay", name, dryRunPrefix)
		}
	}
	return nil
}
