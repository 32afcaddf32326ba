package sandbox

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/sdjwt"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

// Account is the id of the account that [Enrol] makes.
const Account = "shopper"

// trustFile is written last, so a folder that has it is complete.
const trustFile = "trust.json"

// Enrol does what an operator does once: it names a cast's parties and an account.
// It returns an API key for each role but the admin's.
func Enrol(ctx context.Context, admin *client.Client, parties map[string]mandate.Party) (map[api.Role]string, error) {
	for id, party := range parties {
		if _, err := admin.PutParty(ctx, id, api.Party{Party: party}); err != nil {
			return nil, err
		}
	}
	card := api.Instrument{ID: fixtures.Card.ID, Type: fixtures.Card.Type, Credential: api.Credential{"*": "pm_sandbox"}}
	account := api.Account{Signers: []api.Signer{{Issuer: fixtures.WalletID}}, Instruments: []api.Instrument{card}}
	if _, err := admin.PutAccount(ctx, Account, account); err != nil {
		return nil, err
	}
	return createKeys(ctx, admin)
}

func createKeys(ctx context.Context, admin *client.Client) (map[api.Role]string, error) {
	secrets := map[api.Role]string{}
	for _, settings := range []api.KeySettings{
		{Role: api.Agent, Client: "agent", Account: Account},
		{Role: api.Processor, Client: fixtures.ProcessorID},
		{Role: api.Auditor, Client: "auditor"},
	} {
		key, err := admin.CreateKey(ctx, settings)
		if err != nil {
			return nil, err
		}
		secrets[settings.Role] = key.Secret
	}
	return secrets, nil
}

// furnish enrols a new cast and writes its keys, unless an earlier start did.
func (f Folder) furnish(ctx context.Context, url, adminKey string) error {
	if f.has(trustFile) {
		return nil
	}
	admin, err := client.New(client.Config{URL: url, Key: adminKey})
	if err != nil {
		return err
	}
	cast := fixtures.NewCast(time.Now)
	parties := cast.Parties()
	merchant := parties[fixtures.MerchantID]
	merchant.Payees, merchant.Website = []string{mandate.AllPayees}, "" // so that a developer may make up a shop
	parties[fixtures.MerchantID] = merchant
	secrets, err := Enrol(ctx, admin, parties)
	if err != nil {
		return fmt.Errorf("enrol the sandbox's cast: %w", err)
	}
	if err := f.writeKeys(cast, secrets); err != nil {
		return err
	}
	return f.writeJSON(trustFile, parties)
}

func (f Folder) writeKeys(cast *fixtures.Cast, secrets map[api.Role]string) (err error) {
	for role, secret := range secrets {
		err = errors.Join(err, f.Keep(string(role), secret))
	}
	for name, key := range map[string]*sdjwt.PrivateKey{
		"wallet.jwk": cast.Wallet.Key, "agent.jwk": cast.Agent.Key, "merchant.jwk": cast.Merchant.Key, "processor.jwk": cast.Processor.Key,
	} {
		err = errors.Join(err, f.writeJSON(name, key))
	}
	return err
}

func (f Folder) writeJSON(name string, value any) error {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return f.write(name, string(text))
}
