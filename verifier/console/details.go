package console

import (
	"mime"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"github.com/mandated-ap2/mandated/internal/evidence"
	"github.com/mandated-ap2/mandated/internal/inspect"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

type mandateView struct {
	api.MandateDetail
	Parents  []api.Mandate
	Chart    *spendingChart
	Attempts api.Attempts
	History  timeline
}

func mandatePage(v *visit) (err error) {
	var m mandateView
	if m.MandateDetail, err = load(v, v.service.MandateDetail); err != nil {
		return err
	}
	if m.Parents, err = v.parents(m.ParentIDs); err != nil {
		return err
	}
	m.Chart = chartOf(m.MandateDetail, v.service.Now())
	query := api.AttemptQuery{MandateID: m.Mandate.ID, Page: api.Page{Limit: new(briefSize)}}
	if m.Attempts, err = v.service.Attempts(v.ctx, v.caller, query); err != nil {
		return err
	}
	m.History, err = v.timeline(m.Mandate.Account, m.Mandate.ID)
	return v.show("mandate", m, err)
}

func (v *visit) parents(ids []string) (parents []api.Mandate, err error) {
	parents = make([]api.Mandate, len(ids))
	for i := 0; i < len(ids) && err == nil; i++ {
		parents[i], err = v.service.Mandate(v.ctx, v.caller, ids[i])
	}
	return parents, err
}

// NextAllowedAt heeds the parents' spacing too, since a use counts against each of them.
func (m mandateView) NextAllowedAt() *time.Time {
	next := m.Mandate.NextAllowedAt
	for _, parent := range m.Parents {
		if t := parent.NextAllowedAt; t != nil && (next == nil || t.After(*next)) {
			next = t
		}
	}
	return next
}

type attemptView struct {
	api.Attempt
	Decision   evidence.Explanation
	Chain      []inspect.Part
	Receipts   []api.Event
	Others     []api.Attempt // of the same purchase
	Exceptions api.Exceptions
	History    timeline
}

func attempt(v *visit) (err error) {
	var a attemptView
	if a.Attempt, err = load(v, v.service.Attempt); err != nil {
		return err
	}
	if a.History.Page, err = v.service.AttemptHistory(v.ctx, v.caller, a.ID, v.page()); err != nil {
		return err
	}
	a.Receipts = slices.DeleteFunc(slices.Clone(a.History.Page.Events), func(e api.Event) bool { return e.Receipt == "" })
	if a.Others, err = v.othersOfPurchase(&a.Attempt); err != nil {
		return err
	}
	query := api.ExceptionQuery{AttemptID: a.ID, Page: api.Page{Limit: new(pageSize)}}
	if a.Exceptions, err = v.service.Exceptions(v.ctx, v.caller, query); err != nil {
		return err
	}
	return v.showExplained(a)
}

type verdicts struct{ Failed, Passed []mandate.Check }

// Verdicts sets the failures apart, or they would be lost among some twenty passes.
func (a attemptView) Verdicts() (v verdicts) {
	for _, check := range a.Decision.Checks {
		if check.Reason == "" {
			v.Passed = append(v.Passed, check)
		} else {
			v.Failed = append(v.Failed, check)
		}
	}
	return v
}

// showExplained shows an attempt even if its record is damaged, which is when an auditor most needs it.
func (v *visit) showExplained(a attemptView) (err error) {
	show := func(v *visit) error { return v.show("attempt", a, nil) }
	if a.Decision, err = v.service.Explain(v.ctx, v.caller, a.ID); err != nil {
		return v.showAgain(show, err)
	}
	if token, err := inspect.Read(a.Decision.Presentation.PaymentMandate); err == nil {
		a.Chain = token.Parts // otherwise the page says that it cannot be drawn
	}
	return show(v)
}

func (v *visit) othersOfPurchase(a *api.Attempt) ([]api.Attempt, error) {
	if a.TransactionID == "" {
		return nil, nil
	}
	query := api.AttemptQuery{Account: a.Account, TransactionID: a.TransactionID, Page: api.Page{Limit: new(briefSize)}}
	list, err := v.service.Attempts(v.ctx, v.caller, query)
	return slices.DeleteFunc(list.Attempts, func(other api.Attempt) bool { return other.ID == a.ID }), err
}

func downloadEvidence(v *visit) error {
	// It may wait for the log, so it gives back its turn among the lists.
	if err := v.host.AwaitWork(v.echo); err != nil {
		return err
	}
	bundle, err := load(v, v.service.Evidence)
	if err != nil {
		return err
	}
	text, err := json.Marshal(bundle)
	if err != nil {
		return err
	}
	name := map[string]string{"filename": "evidence-" + v.echo.Param("id") + ".json"}
	v.echo.Response().Header().Set(echo.HeaderContentDisposition, mime.FormatMediaType("attachment", name))
	return v.host.Send(v.echo, http.StatusOK, echo.MIMEApplicationJSON, text)
}

// maxIndented bounds what indenting can add, which grows with the square of the nesting.
const maxIndented = 8 << 10

func indented(claims jsontext.Value) string {
	claims = claims.Clone()
	if len(claims) <= maxIndented {
		_ = claims.Indent(jsontext.WithIndent(" ")) // on failure it stays as it is
	}
	return string(claims)
}

// claimsOf shows what a stored receipt says.
func claimsOf(receipt string) string {
	token, err := inspect.Read(receipt)
	if err != nil {
		return err.Error()
	}
	return indented(token.Parts[0].Claims)
}
