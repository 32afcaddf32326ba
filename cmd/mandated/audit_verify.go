package main

import (
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/internal/auditlog"
	"github.com/mandated-ap2/mandated/sdjwt"
)

const (
	maxFindingsShown = 100
	// auditGCPercent trades little time for much memory: what an audit keeps has no pointers to trace.
	auditGCPercent = 25
)

type auditOptions struct {
	keys, since, sinceKeys string
	asJSON                 bool
}

type auditReport struct {
	Valid   bool               `json:"valid"`
	Summary auditlog.Summary   `json:"summary"`
	First   []auditlog.Finding `json:"findings"`
}

func newAuditVerify() *cobra.Command {
	var o auditOptions
	cmd := &cobra.Command{
		Use:   "verify --keys FILE [--since CHECKPOINT] EXPORT|-",
		Short: "Check an export against its signed checkpoint, and recompute every budget",
		Long: `Check an export against its signed checkpoint, and recompute every budget. It calls no service.
Only --since can show that the log was rolled back or rewritten as a whole.
The exit status is 0 if the log is sound, 1 if it is not, and 2 on misuse.`,
		Example: "  mandated audit export | mandated audit verify --keys jwks.json --since checkpoint.txt -",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) },
	}
	cmd.Flags().StringVar(&o.keys, "keys", "", "a saved /.well-known/jwks.json `FILE`")
	cmd.Flags().StringVar(&o.since, "since", "", "a `CHECKPOINT` file saved earlier, which the log must extend")
	cmd.Flags().StringVar(&o.sinceKeys, "since-keys", "", "the key set `FILE` saved with --since, if its key has been withdrawn; it verifies nothing else")
	cmd.Flags().BoolVar(&o.asJSON, "json", false, "print the result as JSON")
	return cmd
}

func (o *auditOptions) run(cmd *cobra.Command, path string) error {
	audit, err := o.load(cmd)
	if err != nil {
		return err
	}
	export := cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return misuse{err}
		}
		defer file.Close()
		export = file
	}
	result, err := runAudit(cmd, audit, export)
	if err != nil {
		return misusef("%s: %w", fileName(path), err)
	}
	if err := report(cmd, o.asJSON, result, showAudit); err != nil || result.Valid {
		return err
	}
	return silentExit{}
}

func (o *auditOptions) load(cmd *cobra.Command) (audit auditlog.Audit, err error) {
	if o.keys == "" {
		return audit, misusef("--keys is required: save the service's /.well-known/jwks.json")
	}
	if o.sinceKeys != "" && o.since == "" {
		return audit, misusef("--since-keys needs --since")
	}
	if err := readJSON(cmd, o.keys, &audit.Keys); err != nil || !cmd.Flags().Changed("since") {
		return audit, err
	}
	audit.Since, err = o.loadSince(cmd, audit.Keys)
	return audit, err
}

func (o *auditOptions) loadSince(cmd *cobra.Command, keys sdjwt.KeySet) (*auditlog.Checkpoint, error) {
	if o.sinceKeys != "" {
		keys = sdjwt.KeySet{}
		if err := readJSON(cmd, o.sinceKeys, &keys); err != nil {
			return nil, err
		}
	}
	text, err := readText(cmd, o.since)
	if err != nil {
		return nil, err
	}
	since, err := auditlog.OpenCheckpoint(string(text), keys)
	if err != nil {
		return nil, misusef("%s: %w (if its key has been withdrawn, see --since-keys)", fileName(o.since), err)
	}
	return &since, nil
}

func runAudit(cmd *cobra.Command, audit auditlog.Audit, export io.Reader) (result auditReport, err error) {
	defer debug.SetGCPercent(debug.SetGCPercent(auditGCPercent))
	progress := progressOf(cmd)
	audit.Progress = func(s auditlog.Summary) { progress("Verified %d of %d events", s.Events, s.Size) }
	audit.Found = func(f auditlog.Finding) {
		if len(result.First) < maxFindingsShown {
			result.First = append(result.First, f)
		}
	}
	result.Summary, err = audit.Verify(export)
	result.Valid = result.Summary.Findings == 0
	return result, err
}

func showAudit(out *sheet, r auditReport) {
	for _, f := range r.First {
		out.field(string(f.Kind), f.Detail)
	}
	s := r.Summary
	out.field("Read", fmt.Sprintf("%d of %d events, in %d accounts and %d mandates", s.Events, s.Size, s.Accounts, s.Mandates))
	if r.Valid {
		out.field("Result", "sound")
	} else {
		out.field("Result", fmt.Sprintf("NOT SOUND (findings: %d, shown: %d)", s.Findings, len(r.First)))
	}
}
