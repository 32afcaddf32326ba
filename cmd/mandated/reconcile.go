package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/internal/settlement"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// A reconciliation is the flags of one run.
type reconciliation struct {
	service       connection
	format        settlement.Format
	job           settlement.Job
	day           time.Time
	apply, asJSON bool
}

func newReconcile() *cobra.Command {
	var r reconciliation
	cmd := &cobra.Command{
		Use:   "reconcile FILE",
		Short: "Match a processor's settlement CSV against the ledger",
		Long: `Match one processor's settlement CSV, or - for standard input, against the ledger.

It exits 0 if all agrees, 1 on differences, 2 on misuse or a bad file, and 3 if it could not finish.`,
		Example: `  mandated reconcile march-2.csv --processor acme --day 2026-03-02 --unit major
  mandated reconcile march.csv --processor acme --from 2026-03-01 --to 2026-04-01 --unit minor \
    --column 'reference=Order ref' --status booked=succeeded --apply`,
		Args: cobra.ExactArgs(1), RunE: r.run,
	}
	r.service.addFlags(cmd)
	flags, formats := cmd.Flags(), []string{time.RFC3339, time.DateOnly}
	flags.StringVar(&r.job.Processor, "processor", "", "the party `id` of the processor whose file it is; its own key needs none")
	flags.TimeVar(&r.day, "day", time.Time{}, []string{time.DateOnly}, "the `date` in UTC that the file covers")
	flags.TimeVar(&r.job.From, "from", time.Time{}, formats, "the file covers attempts from this RFC 3339 time, or date in UTC")
	flags.TimeVar(&r.job.To, "to", time.Time{}, formats, "and up to this RFC 3339 time, or the start of this date")
	flags.StringVar(&r.format.Unit, "unit", "", "the amounts' unit: major (38.20) or minor (3820)")
	flags.StringVar(&r.format.Decimal, "decimal", "", "the decimal `mark`, . or , for amounts such as 1.234")
	flags.StringToStringVar(&r.format.Columns, "column", nil, "`FIELD=NAME` of the column for attempt_id, idempotency_key, reference, payment_id, amount, currency, status or type")
	flags.StringToStringVar(&r.format.Words, "status", nil, "`WORD=MEANING`: succeeded, failed, pending, payment, refund or ignore")
	flags.StringVar(&r.format.Currency, "currency", "", "every row's currency `code`, if there is no such column")
	flags.StringVar(&r.format.Status, "assume-status", "", "every row's status `word`, if there is no such column")
	flags.BoolVar(&r.apply, "apply", false, "resolve the submitted and unknown attempts whose outcome the file proves")
	flags.BoolVar(&r.asJSON, "json", false, "print the report as JSON")
	cmd.MarkFlagsOneRequired("unit")
	cmd.MarkFlagsOneRequired("day", "from")
	cmd.MarkFlagsRequiredTogether("from", "to")
	cmd.MarkFlagsMutuallyExclusive("day", "from")
	return cmd
}

func (r *reconciliation) run(cmd *cobra.Command, args []string) error {
	if !r.day.IsZero() {
		r.job.From, r.job.To = r.day, r.day.AddDate(0, 0, 1)
	}
	if !r.job.From.Before(r.job.To) {
		return misusef("--to %s is not after --from %s: for one day, give --day", moment(&r.job.To), moment(&r.job.From))
	}
	in := cmd.InOrStdin()
	if args[0] != "-" {
		file, err := os.Open(args[0])
		if err != nil {
			return misuse{err}
		}
		defer file.Close()
		in = file
	}
	r.job.Source = filepath.Base(fileName(args[0]))
	rows, err := settlement.NewReader(in, r.format)
	if err != nil {
		return misusef("%s: %w", r.job.Source, err)
	}
	s, err := r.service.open(cmd, api.Admin, args...)
	if err != nil {
		return err
	}
	r.job.Service, r.job.Progress = s.Client, progressTo(cmd.ErrOrStderr())
	summary, err := r.compare(cmd, rows)
	return r.exit(cmd, summary, err)
}

func (r *reconciliation) compare(cmd *cobra.Command, rows *settlement.Reader) (settlement.Summary, error) {
	debug.SetGCPercent(40) // the heap is mostly tallies, which hold no pointers and so cost little to collect around
	comparison, err := settlement.Compare(cmd.Context(), rows, r.job)
	if err != nil {
		return settlement.Summary{}, err
	}
	defer comparison.Close()
	out := newFindings(cmd.OutOrStdout(), r.asJSON)
	summary, err := comparison.Report(cmd.Context(), r.apply, out.add)
	return summary, cmp.Or(err, out.end(summary, err == nil))
}

// exit keeps status 1 for differences, so that a scheduler can tell them from an outage.
func (r *reconciliation) exit(cmd *cobra.Command, summary settlement.Summary, err error) error {
	_, badFile := errors.AsType[settlement.FileError](err)
	problem, answered := errors.AsType[*api.Problem](err)
	switch {
	case badFile:
		return misusef("%s: %w", r.job.Source, err)
	case answered && problem.Status < http.StatusTooManyRequests:
		return misuse{errors.New(safe(problem.Error()))}
	case err != nil:
		fmt.Fprintf(cmd.ErrOrStderr(), "mandated: %s\nThe run did not finish. Run the same command again: it takes effect at most once.\n", safe(err.Error()))
		return errUnknownOutcome
	case summary.Differences > 0:
		return silentExit{}
	}
	return nil
}

// progressTo prints the first count, and then one every two seconds.
func progressTo(out io.Writer) func(settlement.Summary) {
	var last time.Time
	return func(s settlement.Summary) {
		if time.Since(last) >= 2*time.Second {
			last = time.Now()
			fmt.Fprintf(out, "So far: %d rows matched, %d of the period's attempts checked, %d resolved\n", s.Rows, s.Attempts, s.Resolved)
		}
	}
}
