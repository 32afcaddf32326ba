package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

// errUnknownOutcome ends, with status 3, a command that has reported that its write may have taken effect.
var errUnknownOutcome = errors.New("the outcome is unknown")

// An online is a command that makes one call to the service and prints the reply.
type online[Reply any] struct {
	use                  string // each word in it after the first is a required argument
	short, long, example string
	role                 api.Role // whose key to take from the sandbox
	call                 func(s *session) (Reply, error)
	show                 func(out *sheet, reply Reply)
	ifUnknown            string // what to do about an unknown outcome, if repeating the command is not all
}

func (o online[Reply]) command() *cobra.Command {
	var service connection
	var asJSON bool
	cmd := &cobra.Command{
		Use: o.use, Short: o.short, Long: o.long, Example: o.example,
		Args: cobra.ExactArgs(strings.Count(o.use, " ")),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := service.open(cmd, o.role, args...)
			if err != nil {
				return err
			}
			reply, err := o.call(s)
			if err != nil {
				return o.explain(cmd, err, asJSON)
			}
			return report(cmd, asJSON, reply, o.show)
		},
	}
	service.addFlags(cmd)
	cmd.SetFlagErrorFunc(hintAtDash)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the reply as JSON")
	return cmd
}

// hintAtDash helps with ids, which are base64url and so may look like flags.
func hintAtDash(_ *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() != "" {
		return fmt.Errorf("%w (put -- before an id that starts with a dash)", err)
	}
	return err
}

// explain prints an unknown outcome or the service's refusal, and passes any other error on.
func (o online[Reply]) explain(cmd *cobra.Command, err error, asJSON bool) error {
	if doubt, ok := errors.AsType[*client.UnknownOutcomeError](err); ok {
		advice := cmp.Or(o.ifUnknown, "Run the same command again: it takes effect at most once.")
		return errors.Join(report(cmd, asJSON, unknownOutcome{"unknown", doubt.Error(), advice}, showUnknown), errUnknownOutcome)
	}
	problem, ok := errors.AsType[*api.Problem](err)
	switch {
	case !ok:
		return err
	case asJSON || problem.NextAction != "":
		return cmp.Or[error](report(cmd, asJSON, problem, showProblem), silentExit{})
	}
	return errors.New(safe(problem.Error()))
}

type unknownOutcome struct {
	Outcome string `json:"outcome"`
	Detail  string `json:"detail"`
	Advice  string `json:"advice"`
}

func showUnknown(out *sheet, u unknownOutcome) {
	out.field("Outcome", u.Outcome)
	out.field("Detail", u.Detail)
	out.field("What to do", u.Advice)
}

func showProblem(out *sheet, p *api.Problem) {
	out.field("Reason", p.Reason)
	out.field("Detail", p.Detail)
	if p.Attempt != nil {
		out.field("Attempt", p.Attempt.ID)
		out.field("State", p.Attempt.State)
	}
	out.field("Retry at", moment(&p.RetryAt))
	out.field("Next action", string(p.NextAction))
	out.field("Advice", p.Advice)
}
