package httpapi

import (
	"context"
	_ "embed"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

//go:embed openapi.yaml
var openAPI []byte

func addRoutes(e *echo.Echo, s *verifier.Service) {
	var (
		agent     = allow(api.Agent)
		processor = allow(api.Processor)
		admin     = allow(api.Admin)
		auditor   = allow(api.Auditor, api.Admin)
		reader    = allow(api.Agent, api.Auditor, api.Admin)
		anyone    = allow(api.Agent, api.Processor, api.Auditor, api.Admin)
	)

	e.GET(healthPath, health(s))
	e.GET(livePath, live)
	e.GET("/.well-known/jwks.json", constant(s.SigningKeys))
	e.GET("/openapi.yaml", func(c echo.Context) error { return c.Blob(http.StatusOK, "application/yaml", openAPI) })

	e.POST("/v1/presentations", present(s), agent)
	e.POST("/v1/redemptions", call(http.StatusOK, s.Redeem), processor)
	e.POST("/v1/receipts", call(http.StatusOK, keyless(s.ApplyReceipt)))
	e.POST("/v1/stripe/events", stripeEvent(s))
	e.POST("/v1/refunds", call(http.StatusOK, s.RecordRefund), allow(api.Processor, api.Admin))

	e.POST("/v1/quotes", call(http.StatusCreated, s.CreateQuote), agent, waitsForMerchant)
	e.GET("/v1/quotes/:id", read(s.Quote), agent)
	e.POST("/v1/quotes/:id/pay", callOn(s.PayQuote), agent, waitsForMerchant)

	e.GET("/v1/attempts", call(http.StatusOK, s.Attempts), anyone)
	e.GET("/v1/attempts/export", exportAttempts(s), auditor)
	e.GET("/v1/attempts/:id", read(s.Attempt), anyone)
	e.GET("/v1/attempts/:id/history", callOn(s.AttemptHistory), auditor)
	e.GET("/v1/attempts/:id/evidence", read(s.Evidence), auditor)
	e.POST("/v1/attempts/:id/cancel", callOn(s.Cancel), allow(api.Agent, api.Admin))
	e.POST("/v1/attempts/:id/resolve", callOn(s.Resolve), allow(api.Processor, api.Admin))
	e.POST("/v1/attempts/:id/review", callOn(s.Review), admin)

	reconciler := allow(api.Processor, api.Auditor, api.Admin)
	e.GET("/v1/charges", call(http.StatusOK, s.Charges), reconciler, unconfined)
	e.GET("/v1/charges/lookup", call(http.StatusOK, s.LookUpCharges), reconciler, unconfined)

	e.GET("/v1/mandates", call(http.StatusOK, s.Mandates), reader)
	e.GET("/v1/mandates/:id", read(s.Mandate), reader)
	e.GET("/v1/mandates/:id/history", callOn(s.MandateHistory), auditor)
	e.POST("/v1/mandates/:id/revoke", callOn(s.Revoke), allow(api.Agent, api.Admin))

	e.GET("/v1/overview", overview(s), auditor)
	e.GET("/v1/exceptions", call(http.StatusOK, s.Exceptions), auditor)
	e.POST("/v1/exceptions/:id/close", callOn(s.CloseException), admin)
	e.GET("/v1/check", check(s), auditor, unconfined)
	e.GET("/v1/history", call(http.StatusOK, s.ServiceHistory), auditor, unconfined)

	e.GET("/v1/log/checkpoint", constant(s.LogCheckpoint), auditor, unconfined)
	e.GET("/v1/log/inclusion", call(http.StatusOK, s.LogInclusion), auditor, unconfined)
	e.GET("/v1/log/consistency", call(http.StatusOK, s.LogConsistency), auditor, unconfined)
	e.GET("/v1/log/export", exportLog(s), auditor, unconfined)

	e.GET("/v1/accounts", call(http.StatusOK, s.Accounts), auditor, unconfined)
	e.GET("/v1/accounts/:id", read(s.Account), auditor)
	e.PUT("/v1/accounts/:id", callOn(s.PutAccount), admin)
	e.DELETE("/v1/accounts/:id", remove(s.DeleteAccount), admin)
	e.PUT("/v1/accounts/:id/limits", callOn(s.SetLimits), admin)
	e.PUT("/v1/accounts/:id/freeze", callOn(s.Freeze), admin)
	e.GET("/v1/accounts/:id/history", callOn(s.AccountHistory), auditor)
	e.GET("/v1/accounts/:id/instruments", read(s.Instruments), reader)
	e.GET("/v1/accounts/:id/purchases/:transaction_id", purchase(s), reader)

	e.GET("/v1/parties", call(http.StatusOK, s.Parties), auditor, unconfined)
	e.GET("/v1/parties/:id", read(s.Party), auditor, unconfined)
	e.PUT("/v1/parties/:id", callOn(s.PutParty), admin, unconfined)
	e.DELETE("/v1/parties/:id", remove(s.DeleteParty), admin, unconfined)

	e.GET("/v1/keys", call(http.StatusOK, s.Keys), admin, unconfined)
	e.POST("/v1/keys", call(http.StatusCreated, s.CreateKey), admin, unconfined)
	e.GET("/v1/keys/:id", read(s.Key), admin, unconfined)
	e.DELETE("/v1/keys/:id", remove(s.DeleteKey), admin, unconfined)

	e.GET("/v1/signing-keys", call(http.StatusOK, s.ListSigningKeys), auditor, unconfined)
	e.POST("/v1/signing-keys/:id/rotate", callOn(s.RotateSigningKey), admin, unconfined)
	e.POST("/v1/signing-keys/:id/withdraw", callOn(s.WithdrawSigningKey), admin, unconfined)

	e.GET("/v1/webhooks", call(http.StatusOK, s.Webhooks), admin, unconfined)
	e.GET("/v1/webhooks/:id", read(s.Webhook), admin, unconfined)
	e.PUT("/v1/webhooks/:id", callOn(s.PutWebhook), admin, unconfined)
	e.DELETE("/v1/webhooks/:id", remove(s.DeleteWebhook), admin, unconfined)
	e.GET("/v1/webhooks/:id/failures", callOn(s.WebhookFailures), admin, unconfined)
	e.POST("/v1/webhooks/:id/retry", callOn(s.RetryWebhook), admin, unconfined)

	e.GET("/v1/pause", constant(s.Pause), auditor)
	e.PUT("/v1/pause", call(http.StatusOK, s.SetPause), admin, unconfined)
}

func present(s *verifier.Service) echo.HandlerFunc {
	return func(c echo.Context) error {
		var request api.Presentation
		if err := bind(c, &request); err != nil {
			return err
		}
		decision, err := s.Present(c.Request().Context(), callerOf(c), request)
		return reply(c, statusOf(&decision), &decision, err)
	}
}

func statusOf(d *api.Decision) int {
	switch {
	case d.DryRun || d.Attempt == nil:
		return http.StatusOK
	case d.Attempt.State == string(budget.Review):
		return http.StatusAccepted
	case d.Resent:
		return http.StatusOK
	}
	return http.StatusCreated
}

func purchase(s *verifier.Service) echo.HandlerFunc {
	return func(c echo.Context) error {
		transactionID, err := pathID(c, "transaction_id")
		if err != nil {
			return err
		}
		return read(func(ctx context.Context, caller verifier.Caller, account string) (api.Purchase, error) {
			return s.Purchase(ctx, caller, account, transactionID)
		})(c)
	}
}
