package console

import (
	"context"
	"strings"

	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// An action does what an admin confirmed, and returns the page that shows the result.
type action func(*visit) (next string, err error)

// outcomes are named in the address after an action, so that a link cannot put words on a page.
var outcomes = map[string]string{
	"review":  "Your decision is recorded.",
	"resolve": "The attempt is resolved.",
	"revoke":  "The mandate is revoked.",
	"close":   "The exception is closed.",
	"pause":   "Your change is in force on every replica.",
}

func confirmed(ask handler, act action) handler {
	return func(v *visit) error {
		if strings.TrimSpace(v.form.Get("note")) == "" {
			return v.showAgain(ask, api.BadRequest("a note is required"))
		}
		next, err := act(v)
		if err != nil {
			return v.showAgain(ask, err)
		}
		return v.redirect(next)
	}
}

// apply calls a method of the service with the page's id and its form.
func apply[In, Out any](v *visit, method func(context.Context, verifier.Caller, string, In) (Out, error)) (Out, error) {
	return load(v, func(ctx context.Context, caller verifier.Caller, id string) (out Out, err error) {
		var request In
		if err := v.bind(&request); err != nil {
			return out, err
		}
		return method(ctx, caller, id, request)
	})
}

func askAboutAttempt(page string) handler {
	return func(v *visit) error {
		a, err := load(v, v.service.Attempt)
		return v.show(page, a, err)
	}
}

func review(v *visit) (string, error) {
	a, err := apply(v, v.service.Review)
	return link("attempts", a.ID) + "?done=review", err
}

func resolve(v *visit) (string, error) {
	a, err := apply(v, v.service.Resolve)
	return link("attempts", a.ID) + "?done=resolve", err
}

func askToRevoke(v *visit) error {
	m, err := load(v, v.service.Mandate)
	return v.show("revoke", m, err)
}

func revoke(v *visit) (string, error) {
	m, err := apply(v, v.service.Revoke)
	return link("mandates", m.ID) + "?done=revoke", err
}

func askToClose(v *visit) error {
	e, err := load(v, v.service.Exception)
	return v.show("close", e, err)
}

func closeException(v *visit) (string, error) {
	_, err := apply(v, v.service.CloseException)
	return exceptionsPath + "?done=close", err
}

func askToPause(v *visit) error { return v.show("pause", nil, v.caller.Unconfined()) }

func setPause(v *visit) (string, error) {
	var request api.Pause
	if err := v.caller.Unconfined(); err != nil {
		return "", err
	}
	if err := v.bind(&request); err != nil {
		return "", err
	}
	_, err := v.service.SetPause(v.ctx, v.caller, request)
	return Root + "?done=pause", err
}
