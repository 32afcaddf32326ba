package mandate_test

import (
	"fmt"
	"log"
	"time"

	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// A user lets an agent spend up to EUR 50.00 at one grocer. Verifying needs no database and no server.
func Example() {
	wallet, agent := must(sdjwt.GenerateKey(sdjwt.ES256, "")), must(sdjwt.GenerateKey(sdjwt.ES256, ""))
	grocer, now := mandate.Merchant{ID: "grocer", Name: "Corner Grocer"}, time.Now()

	// The user's wallet signs the open mandate.
	open := must(mandate.Issue(wallet, mandate.Open{
		Holder:    agent.Public(),
		ExpiresAt: now.Add(time.Hour),
		Constraints: []mandate.Constraint{
			mandate.AmountRange{Currency: "EUR", Max: 5000},
			mandate.AllowedPayees{Allowed: []mandate.Merchant{grocer}},
		},
	}))

	// The verifier trusts the wallet's key, and nothing else.
	trust := must(mandate.NewTrust(map[string]mandate.Party{
		"wallet": {Role: mandate.Issuer, JWKS: &sdjwt.KeySet{Keys: []*sdjwt.PublicKey{wallet.Public()}}},
	}))
	policy := mandate.Policy{Audiences: []string{"credential-provider"}, Now: now}

	for _, price := range []string{"38.20", "50.01"} {
		// The agent closes the mandate for one payment.
		token := must(mandate.Delegate(open, agent, mandate.Closed{Payment: mandate.Payment{
			TransactionID: sdjwt.SHA256.Sum("the merchant's checkout JWT"),
			Payee:         grocer,
			Amount:        must(mandate.ParseAmount(price, "EUR")),
			Instrument:    mandate.Instrument{ID: "card-1", Type: "card"},
		}}, sdjwt.Binding{IssuedAt: now, Audience: "credential-provider", Nonce: "n-" + price}))

		verified, err := mandate.Verify(mandate.Presentation{PaymentMandate: token}, trust, policy)
		if err != nil {
			fmt.Println(err)
			continue
		}
		fmt.Println("pay", verified.Payment().Amount, "to", verified.Payment().Payee.Name)
	}
	// Output:
	// pay EUR 38.20 to Corner Grocer
	// amount_out_of_range: payment.amount_range of the user's open mandate: the payment is EUR 50.01; the mandate allows EUR 0.00 to EUR 50.00
}
