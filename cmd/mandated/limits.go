package main

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

type limitOptions struct {
	perPayment, perDay []string
	attempts           string
	review, clear      bool
}

func newAccountLimit() *cobra.Command {
	var o limitOptions
	cmd := online[api.Account]{
		use: "limit ID", short: "Bound an account, whatever its mandates allow",
		long: `Bound an account, whatever its mandates allow. A limit that you do not name stays as it is.

--per-payment and --per-day refuse every currency that they do not list.`,
		example: `  mandated account limit household --per-payment "EUR 100.00" --per-day "EUR 250.00" --per-day "USD 50.00"
  mandated account limit household --attempts 3/10m --review-new-payees
  mandated account limit household --clear`,
		role: api.Admin, call: o.set, show: showAccount,
	}.command()
	flags := cmd.Flags()
	flags.StringArrayVar(&o.perPayment, "per-payment", nil, "the most `MONEY` for one payment; repeat it for each currency")
	flags.StringArrayVar(&o.perDay, "per-day", nil, "the most `MONEY` in any 24 hours; repeat it for each currency")
	flags.StringVar(&o.attempts, "attempts", "", "the most attempts in a period, as `COUNT/DURATION`")
	flags.BoolVar(&o.review, "review-new-payees", false, "have a person approve the first payment to each payee")
	flags.BoolVar(&o.clear, "clear", false, "first remove every limit but a freeze")
	cmd.MarkFlagsOneRequired("per-payment", "per-day", "attempts", "review-new-payees", "clear")
	return cmd
}

func (o *limitOptions) set(s *session) (api.Account, error) {
	account, err := s.Account(s.ctx, s.args[0])
	if err != nil {
		return api.Account{}, err
	}
	limits := account.Limits
	if o.clear {
		limits = api.Limits{}
	}
	if s.cmd.Flags().Changed("review-new-payees") {
		limits.ReviewNewPayees = o.review
	}
	limits.Frozen = false // so that we cannot undo an unfreeze that came in between
	if err := cmp.Or(parseCaps(o.perPayment, &limits.PerPayment), parseCaps(o.perDay, &limits.PerDay), parseVelocity(o.attempts, &limits)); err != nil {
		return api.Account{}, err
	}
	return s.SetLimits(s.ctx, s.args[0], limits)
}

func parseCaps(texts []string, into *map[string]int64) error {
	if len(texts) > 0 {
		*into = map[string]int64{}
	}
	for _, text := range texts {
		amount, err := parseMoney(text)
		if err != nil {
			return misuse{err}
		}
		if _, repeated := (*into)[amount.Currency]; repeated {
			return misusef("one limit has two amounts in %s", amount.Currency)
		}
		(*into)[amount.Currency] = amount.Minor
	}
	return nil
}

func parseVelocity(text string, into *api.Limits) error {
	if text == "" {
		return nil
	}
	number, period, _ := strings.Cut(text, "/")
	count, badCount := strconv.ParseInt(number, 10, 64)
	window, badWindow := time.ParseDuration(period)
	if badCount != nil || badWindow != nil || window%time.Second != 0 {
		return misusef("--attempts is %q, and must be a count and a period of whole seconds, such as 3/10m", text)
	}
	into.Attempts = &api.Velocity{Count: count, WindowSeconds: int64(window / time.Second)}
	return nil
}

func newAccountFreeze(verb, short string, frozen bool) *cobra.Command {
	return online[api.Account]{
		use: verb + " ID", short: short, example: "  mandated account " + verb + " household", role: api.Admin, show: showAccount,
		call: func(s *session) (api.Account, error) { return s.Freeze(s.ctx, s.args[0], frozen) },
	}.command()
}

func newAttemptReview(verb, short string, approve bool) *cobra.Command {
	return endCommand("attempt", verb, short, func(c *client.Client, ctx context.Context, id string, note api.Note) (api.Attempt, error) {
		return c.Review(ctx, id, api.Review{Approve: &approve, Note: note.Note})
	}, showAttempt)
}
