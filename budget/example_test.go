package budget_test

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/internal/pgtest"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/migrations"
	"github.com/mandated-ap2/mandated/receipt"
	"github.com/mandated-ap2/mandated/sdjwt"
)

// A closed mandate holds money once, however often it is presented.
func ExampleLedger_Reserve() {
	ctx, key := context.Background(), fixtures.NewKey(sdjwt.ES256)
	pool := must(pgxpool.New(ctx, pgtest.ExampleURL())) // or your own postgres:// URL
	defer pool.Close()
	must(0, migrations.Apply(ctx, pool))
	ledger := budget.Open(pool, budget.Config{
		Now: time.Now, TokenTTL: time.Minute, ReceiptTimeout: time.Minute, MaxUnknownAge: time.Hour, Log: slog.Default(),
		Sign: func(id string, references mandate.References, refusal *mandate.Refusal, at time.Time) (string, error) {
			return receipt.Mandate{Issuer: "example", IssuedAt: at, References: references, AttemptID: id, Refusal: refusal}.Sign(key)
		},
	})
	defer ledger.Close()
	must(ledger.PutAccount(ctx, "example", "household", budget.Settings{
		Signers:     []budget.Signer{{Issuer: fixtures.WalletID}},
		Instruments: []budget.Instrument{{ID: fixtures.Card.ID, Type: fixtures.Card.Type}},
	}))

	cast := fixtures.NewCast(time.Now)
	open := cast.Wallet.Open(fixtures.Budget(fixtures.EUR("60.00")))
	evidence := mandate.Presentation{PaymentMandate: cast.Agent.Close(open, cast.Merchant.Bill(fixtures.EUR("38.20")))}
	assessment := must(mandate.NewVerifier().Assess(evidence, cast.Trust(), cast.Policy()))

	for range 2 {
		decision := must(ledger.Reserve(ctx, budget.Presentation{
			Account: "household", Client: "shopper", Evidence: evidence, Assessment: assessment, Processors: cast.Trust(),
		}))
		counters := must(ledger.Mandate(ctx, decision.Attempt.MandateIDs[0]))
		fmt.Println(decision.Attempt.State, "resent:", decision.Resent, "reserved:", counters.Reserved)
	}
	// Output:
	// pending resent: false reserved: 3820
	// pending resent: true reserved: 3820
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
