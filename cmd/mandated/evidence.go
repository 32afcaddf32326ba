package main

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/internal/evidence"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
)

const maxBundleSize = 64 << 20

func newEvidence() *cobra.Command {
	return commandGroup("evidence", "Get an attempt's evidence, and verify it with no service", newEvidenceGet(), newEvidenceVerify())
}

func newEvidenceGet() *cobra.Command {
	cmd := online[jsontext.Value]{
		use: "get ID", short: "Print an attempt's evidence bundle, as JSON", example: "  mandated evidence get ID > bundle.json", role: api.Admin,
		call: func(s *session) (jsontext.Value, error) { return s.Evidence(s.ctx, s.args[0]) },
	}.command()
	always := cmd.Flags().Lookup("json")
	always.Hidden = true
	cmd.PreRunE = func(*cobra.Command, []string) error { return always.Value.Set("true") }
	return cmd
}

func newEvidenceVerify() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "verify --keys FILE BUNDLE|-",
		Short: "Check an evidence bundle offline, as of the decision's time",
		Long: `Check that the service's signed log vouches for a bundle, run the five checks that
AP2 prescribes for a dispute, and check that the mandates' limits held.

The exit status is 0, 1 if anything fails, and 2 on misuse.`,
		Example: "  mandated evidence verify --keys jwks.json bundle.json",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return verifyEvidence(cmd, args[0], asJSON) },
	}
	cmd.Flags().String("keys", "", "`FILE` that holds the service's /.well-known/jwks.json")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func verifyEvidence(cmd *cobra.Command, path string, asJSON bool) error {
	if !cmd.Flags().Changed("keys") {
		return misusef("--keys is required: a copy of the service's /.well-known/jwks.json, from a source that you trust")
	}
	keys, err := readKeyFile(cmd, "keys", "", func(text []byte) (keys sdjwt.KeySet, err error) {
		err = json.Unmarshal(text, &keys)
		return keys, err
	})
	if err != nil {
		return err
	}
	text, err := readTextUpTo(cmd, path, maxBundleSize)
	if err != nil {
		return err
	}
	result, err := evidence.Verify(text, keys)
	if err != nil {
		return misusef("%s: %w", fileName(path), err)
	}
	if err := report(cmd, asJSON, result, showEvidence); err != nil || result.Valid {
		return err
	}
	return silentExit{}
}

func showEvidence(out *sheet, r *evidence.Report) {
	for _, f := range r.Findings {
		out.row(strings.ReplaceAll(string(f.Result), "_", " "), f.Name, f.Detail)
	}
	out.gap()
	a := r.Attempt
	if a == nil {
		out.row("FAILED: the bundle is not genuine under these keys, so nothing in it was judged.")
		return
	}
	out.row("AT", "EVENT", "ACTOR", "NOTE")
	for _, step := range a.History {
		out.row(moment(&step.At), step.Type, step.Actor, step.Note)
	}
	out.gap()
	conclusion := "VERIFIED"
	if !r.Valid {
		conclusion = "FAILED"
	}
	out.row(fmt.Sprintf("%s: attempt %s, %s from %q to %q, state %s", conclusion, a.AttemptID, asMoney(a.Amount.Minor, a.Amount.Currency), a.Account, a.Payee.ID, a.State))
}
