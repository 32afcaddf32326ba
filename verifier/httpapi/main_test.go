package httpapi_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mandated-ap2/mandated/internal/pgtest"
	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier/api"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func start(t *testing.T) *st.Service {
	t.Helper()
	t.Parallel()
	return st.Start(t)
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t *testing.T, what, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%.200s: %.400q lacks %q", what, text, part)
	}
}

func lacks(t *testing.T, what, text string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if strings.Contains(text, secret) {
			t.Errorf("%s shows %.100q", what, secret)
		}
	}
}

func each[T, V any](list []T, field func(T) V) []V {
	var values []V
	for _, element := range list {
		values = append(values, field(element))
	}
	return values
}

func attemptPath(d api.Decision) string { return "/v1/attempts/" + d.Attempt.ID }
func mandatePath(d api.Decision) string { return "/v1/mandates/" + d.Attempt.MandateIDs[0] }

func purchasePath(d api.Decision) string {
	return st.Path("/v1/accounts", d.Attempt.Account, "purchases", d.Attempt.TransactionID)
}

func stateOf(s *st.Service, d api.Decision) string {
	return st.Read[api.Attempt](s.Auditor.Get(attemptPath(d))).State
}

func budgetOf(s *st.Service, d api.Decision) api.Budget {
	return *st.Read[api.Mandate](s.Auditor.Get(mandatePath(d))).Budget
}

func attemptIDs(reply *st.Reply) []string {
	return each(st.Read[api.Attempts](reply).Attempts, func(a api.Attempt) string { return a.ID })
}

func eventTypes(reply *st.Reply) []string {
	return each(st.Read[api.Events](reply).Events, func(e api.Event) string { return e.Type })
}
