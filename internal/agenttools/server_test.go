package agenttools_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/internal/agenttools"
	"github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/internal/stripetest"
	"github.com/mandated-ap2/mandated/sdjwt"
)

func TestThreeToolsThatTakeOnlyIDs(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	c := w.chat(agrees)
	got := map[string][]string{}
	for _, tool := range must(c.ListTools(t.Context(), nil)).Tools {
		got[tool.Name] = slices.Sorted(maps.Keys(tool.InputSchema.(map[string]any)["properties"].(map[string]any)))
	}
	want := map[string][]string{"quote_payment": {"cart_id", "merchant_id"}, "pay_quote": {"quote_id"}, "payment_status": {"payment_id"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	injected := map[string]string{"quote_id": c.quoteRoom(), "amount": "5000"}
	if reply := must(c.CallTool(t.Context(), &mcp.CallToolParams{Name: agenttools.PayQuote, Arguments: injected})); !reply.IsError || len(c.asked()) > 0 {
		t.Errorf("a call with an amount got %+v", reply)
	}
	w.expectCharges(0)
}

func TestNoSecretReachesTheClient(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var wire servicetest.Log
	c := w.chatOver(&mcp.LoggingTransport{Transport: w.serve(), Writer: &wire}, agrees, mcp.ClientOptions{})
	paid := w.settle(c, c.pay(c.quoteRoom())).is("succeeded", "")
	c.quote(room).is("refused", "purchase_paid")

	partOfToken := w.attempts()[0].ID
	anyJWTOrKey := `eyJ[\w-]+\.|"kty"`
	secrets := regexp.MustCompile(strings.Join([]string{anyJWTOrKey, w.Agent.Key, partOfToken, stripetest.Customer, stripetest.PaymentMethod, servicetest.Credential}, "|"))
	if found := secrets.FindString(wire.String()); found != "" || !strings.Contains(wire.String(), paid.PaymentID) {
		t.Errorf("found %q in\n%s", found, &wire)
	}
	if size := len(must(json.Marshal(paid.Result))); size > 400 {
		t.Errorf("a result has %d bytes", size)
	}
}

func TestWrongFilesAreRefusedAtTheStart(t *testing.T) {
	cast := fixtures.NewCast(time.Now)
	key, open, order := cast.Agent.Key, cast.Wallet.Open(plenty), cast.Wallet.OpenCheckout(fixtures.Items(fixtures.AnyOf(1, "suite")))
	for want, signer := range map[string]agenttools.Signer{
		"the signing key has":             {Key: fixtures.NewKey(sdjwt.ES256), Mandate: open},
		"does not end in an open mandate": {Key: key, Mandate: cast.Agent.Close(open, cast.Merchant.Bill(roomPrice))},
		"is a Checkout Mandate":           {Key: key, Mandate: order},
		"holds something else":            {Key: key, Mandate: open, CheckoutMandate: open},
		"it is empty":                     {Key: key},
	} {
		signer.Audience = fixtures.Audience
		if _, err := agenttools.NewServer(agenttools.Config{Account: "alice", Signer: signer}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}
