package verifier

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// ProblemOf says what a caller may be told of an error from a [Service].
func ProblemOf(err error) *api.Problem {
	if problem, ok := errors.AsType[*api.Problem](err); ok {
		return problem
	}
	if refusal, ok := errors.AsType[*mandate.Refusal](err); ok {
		return api.NewProblem(http.StatusUnprocessableEntity, string(refusal.Reason), "%s", refusal.Detail)
	}
	if conflict, ok := errors.AsType[*budget.Conflict](err); ok {
		return api.NewProblem(http.StatusConflict, conflict.Reason, "%s", conflict.Detail)
	}
	switch {
	case errors.Is(err, budget.ErrBadCursor):
		return api.BadRequest("%s", budget.ErrBadCursor)
	case errors.Is(err, budget.ErrPaused):
		return tryAgain("paused", "payments are paused")
	case errors.Is(err, budget.ErrFrozen):
		return tryAgain("paused", "the account is frozen")
	case errors.Is(err, budget.ErrOverloaded):
		return tryAgain("overloaded", "the service is overloaded")
	case errors.Is(err, errKeysUnavailable):
		return tryAgain("keys_unavailable", errKeysUnavailable.Error())
	case errors.Is(err, errKeyWithdrawn):
		return tryAgain("unavailable", errKeyWithdrawn.Error())
	case errors.Is(err, budget.ErrUnavailable):
		return tryAgain("unavailable", "the database did not answer")
	}
	return api.NewProblem(http.StatusInternalServerError, "internal", "the service failed; its log has the cause, under this reply's X-Request-Id")
}

func tryAgain(reason, cause string) *api.Problem {
	return api.NewProblem(http.StatusServiceUnavailable, reason, "%s: send the same request again later", cause)
}

// notFound is also the answer about someone else's object.
func notFound(kind, id string) error {
	return api.NewProblem(http.StatusNotFound, "not_found", "there is no %s %q that this key may use", kind, id)
}

// orNotFound names what the ledger did not find.
func orNotFound(err error, kind, id string) error {
	if errors.Is(err, budget.ErrNotFound) {
		return notFound(kind, id)
	}
	return err
}

// only returns the row that a query by id found, or [budget.ErrNotFound].
func only[R any](found []R, err error) (row R, _ error) {
	if err != nil || len(found) == 0 {
		return row, cmp.Or(err, budget.ErrNotFound)
	}
	return found[0], nil
}
