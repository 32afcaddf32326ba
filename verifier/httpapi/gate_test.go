package httpapi_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/httpapi"
)

func TestAnAddressPastItsRateCausesNoLookUp(t *testing.T) {
	s := start(t)
	handler := httpapi.NewWith(s.Verifier, slog.New(slog.DiscardHandler), httpapi.Options{Rates: httpapi.Rates{PerAddress: 1}})
	get := func(key string) int {
		request, reply := httptest.NewRequest(http.MethodGet, "/v1/attempts", nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+key)
		handler.ServeHTTP(reply, request)
		return reply.Code
	}
	const guesses = 500
	before := s.Database.Pool.Stat().AcquireCount()
	for n := range guesses {
		get(fmt.Sprint("guess", n))
	}
	// Background work has a few queries of its own.
	if queries := s.Database.Pool.Stat().AcquireCount() - before; queries > guesses/5 {
		t.Errorf("%d bad keys cost %d queries", guesses, queries)
	}
	fresh := s.NewClient(api.KeySettings{Role: api.Auditor, Client: "books"})
	for name, key := range map[string]string{"an unused key": s.Auditor.Key, "a new key": fresh.Key, "the admin key": s.Admin.Key} {
		s.Eventually(name+" passes at the limited address", func() bool {
			return get("guess") == http.StatusTooManyRequests && get(key) == http.StatusOK
		})
	}
}
