package main

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/internal/keyfile"
	"github.com/mandated-ap2/mandated/sdjwt"
)

func newKeygen() *cobra.Command {
	var kid string
	algorithm := sdjwt.ES256
	cmd := &cobra.Command{
		Use:   "keygen FILE",
		Short: "Make a signing key",
		Long: `Write a private JWK to FILE, with mode 0600, and print its public JWK.
An existing file is never replaced.`,
		Example: `  mandated keygen wallet.jwk > wallet.pub
  mandated keygen --alg EdDSA --kid agent-1 agent.jwk > agent.pub`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] == "-" {
				return misusef("a private key is not printed: name a file for it")
			}
			key, err := sdjwt.GenerateKey(algorithm, kid)
			if err != nil {
				return err
			}
			if err := keyfile.Create(args[0], key); errors.Is(err, fs.ErrExist) {
				return fmt.Errorf("%s exists, and is not replaced: choose another name", args[0])
			} else if err != nil {
				return err
			}
			return printJSON(cmd, key.Public())
		},
	}
	choiceFlag(cmd, &algorithm, "alg", "the signature `ALGORITHM`", sdjwt.ES256, sdjwt.ES384, sdjwt.ES512, sdjwt.EdDSA, sdjwt.PS256, sdjwt.RS256)
	cmd.Flags().StringVar(&kid, "kid", "", "the key's `ID` (default its thumbprint)")
	cmd.Flags().Bool("json", false, "print JSON, as it does anyway")
	return cmd
}
