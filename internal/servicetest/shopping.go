package servicetest

import (
	"net/http"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// What [Start] enrols.
const (
	Account     = "alice"
	Credential  = "pm_alices_card" // of the account's one instrument, [fixtures.Card]
	AgentID     = "shopper"
	IssuerID    = fixtures.WalletID
	ProcessorID = fixtures.ProcessorID
)

// Settings returns an account that the cast's wallet signs for.
func (*Service) Settings() api.Account {
	return api.Account{
		Signers:     []api.Signer{{Issuer: IssuerID}},
		Instruments: []api.Instrument{{ID: fixtures.Card.ID, Type: fixtures.Card.Type, Credential: api.Credential{"*": Credential}}},
	}
}

// Enrol puts an account with [Service.Settings].
func (s *Service) Enrol(account string) {
	s.t.Helper()
	s.Admin.Put(Path("/v1/accounts", account), s.Settings()).Is(http.StatusOK)
}

// Allow signs a new open mandate with a budget in euro cents. Cast.Wallet signs any other.
func (s *Service) Allow(cents int64) string { return s.Cast.Wallet.Open(fixtures.Budget(euros(cents))) }

// Order closes an open mandate for a new checkout, and does not present it.
func (s *Service) Order(open string, cents int64) api.Presentation {
	return api.Presentation{PaymentMandate: s.Cast.Agent.Close(open, s.Cast.Merchant.Bill(euros(cents)))}
}

// Hold presents a new order, which must be accepted.
func (s *Service) Hold(open string, cents int64) api.Decision {
	s.t.Helper()
	return Read[api.Decision](s.Agent.Post("/v1/presentations", s.Order(open, cents)).Is(http.StatusCreated))
}

// RedemptionOf returns the request that redeems a decision's token.
func RedemptionOf(held api.Decision) api.Redemption {
	a := held.Attempt
	return api.Redemption{Token: held.Token, TransactionID: a.TransactionID, PayeeID: a.Payee.ID, Amount: a.Amount}
}

// Redeem has the processor redeem a token, which must work.
func (s *Service) Redeem(held api.Decision) api.Grant {
	s.t.Helper()
	return Read[api.Grant](s.Processor.Post("/v1/redemptions", RedemptionOf(held)))
}

// Paid signs the processor's receipt of a success, and does not post it.
func (s *Service) Paid(held api.Decision, paymentID string) api.Receipt {
	return api.Receipt{PaymentReceipt: s.Cast.Processor.With(fixtures.Set("payment_id", paymentID)).Paid(held.Attempt.Reference)}
}

// Declined signs the processor's receipt of a failure, and does not post it.
func (s *Service) Declined(held api.Decision) api.Receipt {
	return api.Receipt{PaymentReceipt: s.Cast.Processor.Declined(held.Attempt.Reference)}
}

func euros(cents int64) mandate.Amount { return mandate.Amount{Minor: cents, Currency: "EUR"} }
