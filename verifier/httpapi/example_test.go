package httpapi_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/internal/pgtest"
	"github.com/mandated-ap2/mandated/migrations"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/httpapi"
)

// The handler serves the API and the console.
func ExampleNew() {
	ctx := context.Background()
	pool, err := pgxpool.New(ctx, pgtest.ExampleURL()) // or your own postgres:// URL
	if err == nil {
		defer pool.Close()
		err = migrations.Apply(ctx, pool)
	}
	if err != nil {
		panic(err)
	}
	service, err := verifier.Start(ctx, pool, verifier.Config{SigningKey: fixtures.NewKey(sdjwt.ES256), AdminKey: verifier.NewAPIKey()})
	if err != nil {
		panic(err)
	}
	defer service.Close()

	handler := httpapi.New(service, slog.New(slog.DiscardHandler))
	for _, path := range []string{"/healthz", "/v1/attempts", "/console/sign-in"} {
		reply := httptest.NewRecorder()
		handler.ServeHTTP(reply, httptest.NewRequestWithContext(ctx, http.MethodGet, path, nil))
		fmt.Println(path, reply.Code)
	}
	// Output:
	// /healthz 200
	// /v1/attempts 401
	// /console/sign-in 200
}
