// Package connected starts a test service whose built-in processor charges at a Stripe stand-in.
//
//	s, standIn := connected.Start(t, servicetest.Options{})
//	standIn.Next(stripetest.ChargeThenHang) // the next charge is unknown after a second
//	...
//	s.Advance(90 * time.Second) // and the background work, which goes by this clock, then finds it
package connected

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/internal/stripe"
	"github.com/mandated-ap2/mandated/internal/stripetest"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier"
)

// Start runs both until the test ends. The processor takes all payees, and the account's card is "Visa ending 4242".
// Each replica of the service gets a processor too.
func Start(t testing.TB, options servicetest.Options) (*servicetest.Service, *stripetest.Server) {
	t.Helper()
	return StartCustom(t, options, stripe.Config.Start)
}

// A Starter makes a replica's processor from the settings that fit the stand-in.
type Starter func(stripe.Config, context.Context, verifier.ChargerHost) (verifier.Charger, error)

// StartCustom is [Start] for a test that changes the processor's settings, or wraps it.
func StartCustom(t testing.TB, options servicetest.Options, start Starter) (*servicetest.Service, *stripetest.Server) {
	t.Helper()
	var clock atomic.Pointer[verifier.Service]
	standIn, err := stripetest.New(func() time.Time { return clock.Load().Now() })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(standIn.Close)
	options.Config.NewCharger = func(ctx context.Context, host verifier.ChargerHost) (verifier.Charger, error) {
		clock.Store(host.Service)
		return start(standIn.Config(mandate.AllPayees), ctx, host)
	}
	s := servicetest.StartWith(t, options)
	account := s.Settings()
	account.Instruments[0].Label = "Visa ending 4242"
	account.Instruments[0].Credential[stripe.PartyID] = stripetest.Credential
	s.Admin.Put(servicetest.Path("/v1/accounts", servicetest.Account), account).Is(http.StatusOK)
	return s, standIn
}
