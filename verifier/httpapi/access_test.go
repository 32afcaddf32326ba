package httpapi_test

import (
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/labstack/echo/v4"

	st "github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/console"
	"github.com/mandated-ap2/mandated/verifier/httpapi"
)

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

func TestOpenAPIListsEveryRoute(t *testing.T) {
	s := start(t)
	var listed []string
	for path, item := range s.OpenAPI().Paths.Map() {
		for method := range item.Operations() {
			listed = append(listed, method+" "+pathParameter.ReplaceAllString(path, ":$1"))
		}
	}
	routes := httpapi.New(s.Verifier, slog.Default()).(*echo.Echo).Routes()
	routes = slices.DeleteFunc(routes, func(r *echo.Route) bool { return strings.HasPrefix(r.Path, console.Root) })
	served := each(routes, func(r *echo.Route) string { return r.Method + " " + r.Path })
	equal(t, "calls", slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(served)))
}

// The OpenAPI file is the table: x-roles and x-unconfined say who gets past the door.
func TestEveryRouteAdmitsOnlyItsRoles(t *testing.T) {
	s := start(t)
	roles := map[string]*st.Client{"agent": s.Agent, "processor": s.Processor, "auditor": s.Auditor, "admin": s.Admin}
	confinedAdmin := s.NewClient(api.KeySettings{Role: api.Admin, Client: "branch", Account: st.Account})
	s.Admin.Delete("/v1/accounts/" + st.Account).Is(http.StatusNoContent) // so that no call below changes anything

	for template, item := range s.OpenAPI().Paths.Map() {
		path := pathParameter.ReplaceAllString(template, st.Account)
		for method, operation := range item.Operations() {
			gets := func(who string, client *st.Client, status int, want bool) {
				if reply := client.Do(method, path, nil); (reply.Status == status) != want {
					t.Errorf("%s: %v", who, reply)
				}
			}
			keyed := operation.Security == nil
			gets("no key", s.Anonymous, http.StatusUnauthorized, keyed)
			gets("an unknown key", s.WithKey("mandated_unknown"), http.StatusUnauthorized, keyed)
			allowed := strings.Fields(strings.Trim(fmt.Sprint(operation.Extensions["x-roles"]), "[]"))
			for role, client := range roles {
				gets(role, client, http.StatusForbidden, keyed && !slices.Contains(allowed, role))
			}
			if slices.Contains(allowed, "admin") {
				gets("a confined admin", confinedAdmin, http.StatusForbidden, operation.Extensions["x-unconfined"] == true)
			}
		}
	}
}

func TestOnlySixCallsNeedNoKeyAndAuditorsOnlyRead(t *testing.T) {
	open := map[string]bool{}
	for path, item := range start(t).OpenAPI().Paths.Map() {
		for method, operation := range item.Operations() {
			if operation.Security != nil {
				open[method+" "+path] = true
			}
			if method != http.MethodGet {
				lacks(t, method+" "+path, fmt.Sprint(operation.Extensions["x-roles"]), "auditor")
			}
		}
	}
	equal(t, "open calls", slices.Sorted(maps.Keys(open)), []string{"GET /.well-known/jwks.json", "GET /healthz", "GET /livez", "GET /openapi.yaml", "POST /v1/receipts", "POST /v1/stripe/events"})
}

func TestAConfinedKeyReachesOneAccount(t *testing.T) {
	s := start(t)
	held := s.Hold(s.Allow(60_00), 10_00)
	confined := func(role api.Role, client string) *st.Client {
		return s.NewClient(api.KeySettings{Role: role, Client: client, Account: "other"})
	}
	agent, admin := confined(api.Agent, st.AgentID), confined(api.Admin, "branch")
	account, order := "/v1/accounts/"+st.Account, s.Order(s.Allow(1_00), 1_00)
	order.Account = st.Account

	for _, reply := range []*st.Reply{
		agent.Post("/v1/presentations", order), agent.Get(account + "/instruments"), agent.Get(purchasePath(held)),
		agent.Get("/v1/attempts?account=" + st.Account), agent.Get("/v1/mandates?account=" + st.Account),
		admin.Get(account), admin.Get(account + "/history"), admin.Put(account, s.Settings()), admin.Delete(account),
	} {
		reply.Problem(http.StatusForbidden, "forbidden")
	}
	for _, reply := range []*st.Reply{
		agent.Get(attemptPath(held)), agent.Get(mandatePath(held)),
		admin.Get(attemptPath(held) + "/history"), admin.Get(mandatePath(held) + "/history"),
		admin.Post(attemptPath(held)+"/cancel", nil), admin.Post(mandatePath(held)+"/revoke", nil), admin.Post("/v1/mandates/unseen/revoke", nil),
	} {
		reply.Problem(http.StatusNotFound, "not_found")
	}
	equal(t, "attempts", attemptIDs(admin.Get("/v1/attempts")), nil)
	confined(api.Processor, st.ProcessorID).Post("/v1/redemptions", st.RedemptionOf(held)).Problem(http.StatusUnprocessableEntity, "token_unknown")
}

func TestAGatewayNamesTheAccount(t *testing.T) {
	s := start(t)
	gateway := s.NewClient(api.KeySettings{Role: api.Agent, Client: "gateway", Account: api.AnyAccount})
	order := s.Order(s.Allow(60_00), 10_00)
	contains(t, "detail", gateway.Post("/v1/presentations", order).Problem(http.StatusBadRequest, "bad_request").Detail, "account is required")
	order.Account = st.Account
	gateway.Post("/v1/presentations", order).Is(http.StatusCreated)
}

func TestSomeoneElsesObjectIsNotFound(t *testing.T) {
	s := start(t)
	held := s.Hold(s.Allow(60_00), 10_00)
	s.Redeem(held)
	agent := s.NewClient(api.KeySettings{Role: api.Agent, Client: "other", Account: st.Account})
	processor := s.NewClient(api.KeySettings{Role: api.Processor, Client: "other"})

	for _, reply := range []*st.Reply{
		agent.Get(attemptPath(held)), agent.Get("/v1/attempts/" + held.Attempt.Reference), agent.Get(mandatePath(held)), agent.Get(purchasePath(held)),
		agent.Post(attemptPath(held)+"/cancel", nil), agent.Post(mandatePath(held)+"/revoke", nil), agent.Post("/v1/mandates/unseen/revoke", nil),
		processor.Get(attemptPath(held)), processor.Post(attemptPath(held)+"/resolve", api.Resolution{Outcome: "failed", Note: "not mine"}),
	} {
		lacks(t, "detail", reply.Problem(http.StatusNotFound, "not_found").Detail, st.AgentID, st.ProcessorID)
	}
	equal(t, "agent's attempts", attemptIDs(agent.Get("/v1/attempts")), nil)
	equal(t, "processor's attempts", attemptIDs(processor.Get("/v1/attempts")), nil)
	equal(t, "mandates", st.Read[api.Mandates](agent.Get("/v1/mandates")).Mandates, []api.Mandate{})
	equal(t, "state", stateOf(s, held), "submitted")
	equal(t, "an admin revokes what was never seen", st.Read[api.Mandate](s.Admin.Post("/v1/mandates/unseen/revoke", nil)).Revoked, true)
}

func TestAKeyEndsAtItsExpiry(t *testing.T) {
	s := start(t)
	auditor := s.NewClient(api.KeySettings{Role: api.Auditor, Client: "visitor", ExpiresAt: new(s.Clock.Now().Add(time.Hour))})
	s.Advance(time.Hour - time.Second)
	auditor.Get("/v1/attempts").Is(http.StatusOK)
	s.Advance(time.Second)
	reply := auditor.Get("/v1/attempts")
	contains(t, "detail", reply.Problem(http.StatusUnauthorized, "unauthorized").Detail, "expired at 2026-03-02T13:00:00Z")
	equal(t, "challenge", reply.Header.Get("WWW-Authenticate"), "Bearer")
}
