package demo

import (
	"context"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

const account = "shopper"

// enrol does what an operator does once: it names the parties and the account, and makes their keys.
func (w *week) enrol(ctx context.Context, admin *client.Client) error {
	for id, party := range w.cast.Parties() {
		if _, err := admin.PutParty(ctx, id, api.Party{Party: party}); err != nil {
			return err
		}
	}
	card := api.Instrument{ID: fixtures.Card.ID, Type: fixtures.Card.Type, Credential: api.Credential{fixtures.ProcessorID: "pm_demo"}}
	_, err := admin.PutAccount(ctx, account, api.Account{Signers: []api.Signer{{Issuer: fixtures.WalletID}}, Instruments: []api.Instrument{card}})
	if err != nil {
		return err
	}
	if w.agent, err = newClient(ctx, admin, api.KeySettings{Role: api.Agent, Client: "agent", Account: account}); err != nil {
		return err
	}
	w.processor, err = newClient(ctx, admin, api.KeySettings{Role: api.Processor, Client: fixtures.ProcessorID})
	return err
}

func newClient(ctx context.Context, admin *client.Client, settings api.KeySettings) (*client.Client, error) {
	key, err := admin.CreateKey(ctx, settings)
	return admin.WithKey(key.Secret), err
}
