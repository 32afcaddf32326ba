package console

import (
	"net/http"

	"github.com/mandated-ap2/mandated/verifier/api"
)

const exceptionsPath = Root + "/exceptions"

// attemptFilter reads days where the API takes instants, so the last one is included.
func (v *visit) attemptFilter() (q api.AttemptQuery, err error) {
	err = v.bind(&q)
	if !q.To.IsZero() {
		q.To = q.To.AddDate(0, 0, 1)
	}
	return q, err
}

func attempts(v *visit) error {
	q, err := v.attemptFilter()
	if err != nil {
		return err
	}
	q.Page = v.page()
	list, err := v.service.Attempts(v.ctx, v.caller, q)
	return v.show("attempts", list, err)
}

func exportAttempts(v *visit) error {
	q, err := v.attemptFilter()
	if err != nil {
		return err
	}
	return v.host.Export(v.echo, q)
}

// mandates lists one account's, or the accounts to choose from.
func mandates(v *visit) error {
	var q api.MandateQuery
	if err := v.bind(&q); err != nil {
		return err
	}
	type choice struct {
		Accounts []api.Account
		Mandates []api.Mandate
		Next     *string
	}
	if q.Account == "" && v.caller.Account == "" {
		list, err := v.service.Accounts(v.ctx, v.caller, v.page())
		return v.show("mandates", choice{Accounts: list.Accounts, Next: list.Next}, err)
	}
	q.Page = v.page()
	list, err := v.service.Mandates(v.ctx, v.caller, q)
	return v.show("mandates", choice{Mandates: list.Mandates, Next: list.Next}, err)
}

func exceptions(v *visit) error {
	var q api.ExceptionQuery
	if err := v.bind(&q); err != nil {
		return err
	}
	q.Page = v.page()
	list, err := v.service.Exceptions(v.ctx, v.caller, q)
	return v.show("exceptions", list, err)
}

func accounts(v *visit) error {
	if v.caller.Account != "" {
		return v.redirect(accountLink(v.caller.Account))
	}
	list, err := v.service.Accounts(v.ctx, v.caller, v.page())
	return v.show("accounts", list, err)
}

type timeline struct {
	Page        api.Events
	NewestFirst bool
}

// timeline starts with the latest event, since a revocation may follow thousands of payments.
func (v *visit) timeline(account, mandateID string) (timeline, error) {
	events, err := v.service.Timeline(v.ctx, v.caller, account, mandateID, v.page())
	return timeline{events, true}, err
}

type accountView struct {
	ID       string
	Settings *api.Account // nil once it is deleted
	Mandates api.Mandates
	Attempts api.Attempts
	History  timeline
}

func account(v *visit) (err error) {
	var a accountView
	if a.ID, err = v.id(); err != nil {
		return err
	}
	if a.History, err = v.timeline(a.ID, ""); err != nil {
		return err
	}
	if len(a.History.Page.Events) == 0 {
		return api.NewProblem(http.StatusNotFound, "not_found", "no account has the id %.100q", a.ID)
	}
	if settings, err := v.service.Account(v.ctx, v.caller, a.ID); err == nil {
		a.Settings = &settings
	} else if !hasStatus(err, http.StatusNotFound) {
		return err
	}
	few := api.Page{Limit: new(briefSize)}
	if a.Mandates, err = v.service.Mandates(v.ctx, v.caller, api.MandateQuery{Account: a.ID, Page: few}); err != nil {
		return err
	}
	a.Attempts, err = v.service.Attempts(v.ctx, v.caller, api.AttemptQuery{Account: a.ID, Page: few})
	return v.show("account", a, err)
}
