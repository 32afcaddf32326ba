package agenttools_test

import (
	"encoding/base64"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/internal/agenttools"
	"github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/internal/stripetest"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
)

var plenty = fixtures.Budget(fixtures.EUR("1000.00"))

func TestAQuoteSaysWhatWouldBeRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	wallet := w.Cast.Wallet
	for reason, open := range map[string]string{
		"budget_exceeded":        w.Allow(214_79),
		"amount_out_of_range":    wallet.Open(fixtures.AtMost(fixtures.EUR("200.00"))),
		"payee_not_allowed":      wallet.Open(plenty, fixtures.Payees(fixtures.Grocer)),
		"instrument_not_allowed": wallet.Open(plenty, fixtures.Instruments(mandate.Instrument{ID: "gone", Type: "card"})),
		"execution_date":         wallet.Open(plenty, fixtures.Window(w.Clock.Now().Add(time.Hour), w.Clock.Now().Add(2*time.Hour))),
		"unbounded":              wallet.Open(),
	} {
		w.tools.Signer.Mandate = open
		if got := w.chat(agrees).quote(room).is("refused", reason); got.QuoteID != "" || got.Amount != "EUR 214.80" {
			t.Errorf("got %+v; want the amount and no id", got.Result)
		}
	}
	if attempts := w.attempts(); len(attempts) > 0 {
		t.Errorf("quoting left %+v", attempts)
	}
}

func TestAQuoteNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	c := w.chat(agrees)
	c.quote("cart-0").is("error", "cart_unknown")
	c.quote("").is("error", "bad_request")
	c.call(agenttools.QuotePayment, agenttools.QuoteArguments{MerchantID: "nobody", CartID: room}).is("error", "not_quotable")
}

// tap collects the bodies that the next agent posts to paths with that ending.
func tap[T any](w *world, ending string) *[]T {
	var bodies []T
	w.sendThrough(transport(func(r *http.Request) (*http.Response, error) {
		if strings.HasSuffix(r.URL.Path, ending) {
			var body T
			if err := json.UnmarshalRead(must(r.GetBody()), &body); err != nil {
				return nil, err
			}
			bodies = append(bodies, body)
		}
		return http.DefaultTransport.RoundTrip(r)
	}))
	return &bodies
}

func TestADryRunsMandateCannotPay(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.tools.Signer.Mandate = w.Cast.Wallet.Open(plenty, fixtures.Window(time.Time{}, w.Clock.Now().Add(time.Hour)))
	trials := tap[api.Presentation](w, "/presentations")
	c := w.chat(agrees)
	id := c.quoteRoom()
	if len(*trials) != 1 {
		t.Fatalf("got %d dry runs; want 1", len(*trials))
	}
	trial := (*trials)[0]
	w.Agent.Post("/v1/quotes/"+id+"/pay", api.QuotePayment{PaymentMandate: trial.PaymentMandate}).Problem(http.StatusUnprocessableEntity, "wrong_audience")
	trial.DryRun = false
	w.Agent.Post("/v1/presentations", trial).Problem(http.StatusUnprocessableEntity, "wrong_audience")
	w.expectCharges(0)
	w.settle(c, c.pay(id)).is("succeeded", "")
}

func TestAPauseIsNotWaitedOut(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Admin.Put("/v1/pause", `{"paused":true}`).Is(http.StatusOK)
	trials := tap[api.Presentation](w, "/presentations")
	if w.chat(agrees).quote(room).is("error", "paused"); len(*trials) != 1 {
		t.Errorf("got %d dry runs; want 1", len(*trials))
	}
}

func TestAMandateThatRequiresAPISP(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	pisp := mandate.PISP{LegalName: "Initiator Ltd", BrandName: "Initiator", DomainName: "initiator.example"}
	w.tools.Signer.Mandate = w.Cast.Wallet.Open(plenty, fixtures.PISPs(pisp))
	w.chat(agrees).quote(room).is("refused", "pisp_not_allowed")
	w.tools.Signer.PISP = pisp
	c := w.chat(agrees)
	w.expectPaidOnce(c, c.pay(c.quoteRoom()))
}

func TestChoiceOfInstrument(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	work := mandate.Instrument{ID: "work", Type: "card"}
	account := w.Settings()
	account.Instruments = append(account.Instruments, api.Instrument{ID: work.ID, Type: work.Type, Credential: api.Credential{"mandated-stripe": stripetest.Credential}})
	w.Admin.Put(servicetest.Path("/v1/accounts", servicetest.Account), account).Is(http.StatusOK)
	wallet, helper := w.Cast.Wallet, w.Cast.Agent
	for name, test := range map[string]struct{ open, chosen, want string }{
		"the first":      {w.Allow(1000_00), "", fixtures.Card.ID},
		"the flag's":     {w.Allow(1000_00), work.ID, work.ID},
		"the list's":     {wallet.Open(plenty, fixtures.Payees(aurora), fixtures.Instruments(work)), "", work.ID},
		"the preset":     {wallet.With(fixtures.Set("payment_instrument", work)).Open(plenty), "", work.ID},
		"a delegation's": {helper.Delegate(wallet.Open(plenty, fixtures.Instruments(work)), helper), "", work.ID},
	} {
		w.tools.Signer.Mandate, w.tools.Instrument = test.open, test.chosen
		if got := w.chat(nil).quote(room).is("quoted", ""); got.Instrument != test.want {
			t.Errorf("%s: got %q; want %q", name, got.Instrument, test.want)
		}
	}
	w.tools.Instrument = "gone"
	w.chat(nil).quote(room).is("error", "instrument_unknown")
}

func TestACheckoutMandateIsClosedAndOnlyWhatIsNeededShown(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	signer, wallet := &w.tools.Signer, w.Cast.Wallet
	signer.CheckoutMandate = wallet.OpenCheckout(fixtures.Items(fixtures.AnyOf(1, "suite")))
	w.chat(agrees).quote(room).is("refused", "line_items")

	signer.CheckoutMandate = wallet.OpenCheckout(fixtures.Merchants(aurora, fixtures.OtherGrocer), fixtures.Items(fixtures.AnyOf(1, fixtures.Groceries, "suite")))
	signer.Mandate = wallet.Open(fixtures.ForCheckout(fixtures.Reference(signer.CheckoutMandate)), fixtures.Payees(aurora, fixtures.OtherGrocer))
	claims := tap[api.QuotePayment](w, "/pay")
	c := w.chat(agrees)
	w.expectPaidOnce(c, c.pay(c.quoteRoom()))
	claim := (*claims)[0]
	for _, chain := range []string{claim.PaymentMandate, claim.CheckoutMandate} {
		if shown := disclosedIn(chain); !strings.Contains(shown, aurora.ID) || strings.Contains(shown, fixtures.OtherGrocer.ID) || strings.Contains(shown, "suite") {
			t.Errorf("the chain discloses %s", shown)
		}
	}
}

func disclosedIn(chain string) (text string) {
	for part := range strings.SplitSeq(chain, "~") {
		if decoded, err := base64.RawURLEncoding.DecodeString(part); err == nil {
			text += string(decoded)
		}
	}
	return text
}
