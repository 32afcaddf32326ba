package console

import (
	"github.com/mandated-ap2/mandated/verifier/api"
)

func overview(v *visit) error {
	o, err := v.service.Overview(v.ctx, v.caller)
	if err != nil {
		return err
	}
	return v.render("overview", o, o.Paused)
}

// search goes straight to what a text names, if that is one thing.
func search(v *visit) error {
	found, err := v.service.Search(v.ctx, v.caller, v.form.Get("q"))
	if only := onlyPage(found); err == nil && only != "" {
		return v.redirect(only)
	}
	return v.show("search", found, err)
}

func onlyPage(found api.Found) string {
	switch {
	case len(found.Attempts)+len(found.Mandates)+len(found.Accounts)+len(found.Exceptions) != 1:
	case len(found.Attempts) == 1:
		return link("attempts", found.Attempts[0].ID)
	case len(found.Mandates) == 1:
		return link("mandates", found.Mandates[0].ID)
	case len(found.Accounts) == 1:
		return accountLink(found.Accounts[0].ID)
	}
	return ""
}
