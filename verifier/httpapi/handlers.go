package httpapi

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/mandated-ap2/mandated/verifier"
)

// Each function here turns a service method of one shape into a handler.

// call serves a method that takes the body or, for a GET, the query.
func call[In, Out any](status int, method func(context.Context, verifier.Caller, In) (Out, error)) echo.HandlerFunc {
	return func(c echo.Context) error {
		var in In
		if err := bind(c, &in); err != nil {
			return err
		}
		out, err := method(c.Request().Context(), callerOf(c), in)
		return reply(c, status, &out, err)
	}
}

// callOn is call for a method that also takes the id in the path.
func callOn[In, Out any](method func(context.Context, verifier.Caller, string, In) (Out, error)) echo.HandlerFunc {
	return func(c echo.Context) error {
		id, err := pathID(c, "id")
		if err != nil {
			return err
		}
		return call(http.StatusOK, func(ctx context.Context, caller verifier.Caller, in In) (Out, error) {
			return method(ctx, caller, id, in)
		})(c)
	}
}

func read[Out any](method func(context.Context, verifier.Caller, string) (Out, error)) echo.HandlerFunc {
	return callOn(func(ctx context.Context, caller verifier.Caller, id string, _ struct{}) (Out, error) {
		return method(ctx, caller, id)
	})
}

func remove(method func(context.Context, verifier.Caller, string) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		id, err := pathID(c, "id")
		if err == nil {
			err = bind(c, &struct{}{})
		}
		if err == nil {
			err = method(c.Request().Context(), callerOf(c), id)
		}
		if err != nil {
			return err
		}
		return c.NoContent(http.StatusNoContent)
	}
}

// constant serves a method whose answer is the same for every caller.
func constant[Out any](method func(context.Context) (Out, error)) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := ticketOf(c).awaitWork(c.Request().Context(), 0); err != nil {
			return err
		}
		out, err := method(c.Request().Context())
		return reply(c, http.StatusOK, &out, err)
	}
}

func keyless[In, Out any](method func(context.Context, In) (Out, error)) func(context.Context, verifier.Caller, In) (Out, error) {
	return func(ctx context.Context, _ verifier.Caller, in In) (Out, error) { return method(ctx, in) }
}
