package settlement

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/mandated-ap2/mandated/verifier/api"
)

// settle makes the last check of what a row proves and, with apply, resolves its attempt.
func (c *Comparison) settle(ctx context.Context, m match, proof Finding, apply bool) ([]Finding, error) {
	owner, err := c.ownerOfPayment(ctx, m)
	switch {
	case err != nil:
		return nil, err
	case owner != "":
		return m.finding(statusDiffers, "%s; no proof, since payment %q has settled attempt %s", proof.Detail, m.Row.PaymentID, owner), nil
	case !apply:
		return []Finding{proof}, nil
	}
	return c.resolve(ctx, m)
}

// ownerOfPayment returns another attempt that the row's success has paid already, perhaps on another day.
func (c *Comparison) ownerOfPayment(ctx context.Context, m match) (string, error) {
	if m.Row.Status != succeeded {
		return "", nil
	}
	found, err := c.lookUp(ctx, paymentField, []string{m.Row.PaymentID})
	i := slices.IndexFunc(found, func(other api.Charge) bool {
		return other.AttemptID != m.Charges[0].AttemptID && expected[other.State] == succeeded
	})
	if i < 0 {
		return "", err
	}
	return found[i].AttemptID, err
}

// resolve is safe to repeat, and yields to a receipt that came first: the service decides both.
func (c *Comparison) resolve(ctx context.Context, m match) ([]Finding, error) {
	r, ours := &m.Row, &m.Charges[0]
	_, err := c.job.Service.Resolve(ctx, ours.AttemptID, api.Resolution{
		Outcome: string(r.Status), PaymentID: r.PaymentID, Note: fmt.Sprintf("Line %d of the settlement file %q", r.Line, c.job.Source),
	})
	if problem, ok := errors.AsType[*api.Problem](err); ok && problem.Status == http.StatusConflict {
		return m.finding(statusDiffers, "%s in the file, but %s", r.Status, problem.Detail), nil
	}
	if err != nil {
		return nil, err
	}
	c.job.Progress(c.summary)
	return m.finding(resolved, "from %s to %s", ours.State, r.Status), nil
}
