package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"
)

// flagsFromEnv gives each flag that was not typed the value of its variable: MANDATED_DATA_DIR for --data-dir.
func flagsFromEnv(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		name := "MANDATED_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !flag.Changed {
			if bad := flags.Set(flag.Name, value); bad != nil {
				err = errors.Join(err, misuse{fmt.Errorf("%s: %w", name, bad)})
			}
		}
	})
	return err
}
