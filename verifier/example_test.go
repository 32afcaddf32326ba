package verifier_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/internal/pgtest"
	"github.com/mandated-ap2/mandated/migrations"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// The credential provider can run inside another program, with no HTTP.
func Example() {
	ctx := context.Background()
	pool := must(pgxpool.New(ctx, pgtest.ExampleURL())) // or your own postgres:// URL
	defer pool.Close()
	must(0, migrations.Apply(ctx, pool))
	service := must(verifier.Start(ctx, pool, verifier.Config{SigningKey: fixtures.NewKey(sdjwt.ES256), AdminKey: verifier.NewAPIKey()}))
	defer service.Close()

	cast, admin := fixtures.NewCast(time.Now), verifier.Caller{Role: api.Admin, Client: "example"}
	for id, party := range cast.Parties() {
		must(service.PutParty(ctx, admin, id, api.Party{Party: party}))
	}
	must(service.PutAccount(ctx, admin, "household", api.Account{
		Signers:     []api.Signer{{Issuer: fixtures.WalletID}},
		Instruments: []api.Instrument{{ID: fixtures.Card.ID, Type: fixtures.Card.Type}},
	}))

	agent := verifier.Caller{Role: api.Agent, Client: "shopper", Account: "household"}
	open := cast.Wallet.Open(fixtures.Budget(fixtures.EUR("60.00")))
	for _, total := range []string{"38.20", "25.00"} {
		closed := cast.Agent.Close(open, cast.Merchant.Bill(fixtures.EUR(total)))
		if decision, err := service.Present(ctx, agent, api.Presentation{PaymentMandate: closed}); err != nil {
			fmt.Println(total, verifier.ProblemOf(err).Reason)
		} else {
			fmt.Println(total, decision.Attempt.State)
		}
	}
	// Output:
	// 38.20 pending
	// 25.00 budget_exceeded
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestMain(m *testing.M) { pgtest.Main(m) }
