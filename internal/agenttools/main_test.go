package agenttools_test

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/internal/agenttools"
	"github.com/mandated-ap2/mandated/internal/pgtest"
	"github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/internal/shop"
	"github.com/mandated-ap2/mandated/internal/stripetest"
	"github.com/mandated-ap2/mandated/internal/stripetest/connected"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

func TestMain(m *testing.M) {
	if settings := os.Getenv(childVariable); settings != "" {
		runChild(settings)
		return
	}
	pgtest.Main(m)
}

const (
	room = "cart-81"
	// tokenLife is long, since tests hurry the clock while they wait.
	tokenLife = 12 * time.Hour
)

var (
	aurora    = mandate.Merchant{ID: "hotel-aurora", Name: "Hotel Aurora Lisbon", Website: "https://aurora.example"}
	roomPrice = fixtures.EUR("214.80")
)

// A world is a service, a Stripe stand-in and a hotel, with the settings of the next agent.
type world struct {
	*servicetest.Service
	t      testing.TB
	stripe *stripetest.Server
	hotel  *shop.Shop

	tools    agenttools.Config
	protocol string // "" for the latest
}

func newWorld(t testing.TB) *world {
	w := &world{t: t}
	w.Service, w.stripe = connected.Start(t, servicetest.Options{Config: verifier.Config{TokenTTL: tokenLife}, Unchecked: true})
	w.openHotel(aurora)
	w.tools = agenttools.Config{
		Account: servicetest.Account, Now: w.Clock.Now, Log: slog.New(slog.DiscardHandler),
		Signer: agenttools.Signer{Key: w.Cast.Agent.Key, Mandate: w.Allow(1000_00), Audience: fixtures.Audience, MerchantAudience: fixtures.MerchantID},
	}
	w.sendThrough(nil)
	return w
}

// openHotel enrols a merchant that leaves the charge to the built-in processor.
func (w *world) openHotel(payee mandate.Merchant) {
	w.hotel = shop.New(shop.Config{Merchant: fixtures.Merchant{Signer: fixtures.NewAgent(w.Clock.Now).Signer, Payee: payee}})
	w.hotel.PutCart(room, roomPrice)
	site := httptest.NewServer(w.hotel)
	w.t.Cleanup(site.Close)
	party := w.hotel.Party(site.URL)
	party.CompleteURL = ""
	w.Admin.Put(servicetest.Path("/v1/parties", aurora.ID), party).Is(http.StatusOK)
}

type transport func(*http.Request) (*http.Response, error)

func (send transport) RoundTrip(r *http.Request) (*http.Response, error) { return send(r) }

// sendThrough puts something between the next agent and the service.
func (w *world) sendThrough(between http.RoundTripper) {
	direct := new(http.Transport)
	w.t.Cleanup(direct.CloseIdleConnections)
	w.tools.Service = must(client.New(client.Config{URL: w.URL, Key: w.Agent.Key, Transport: cmp.Or[http.RoundTripper](between, direct)}))
}

// A user answers a prompt.
type user func(context.Context) *mcp.ElicitResult

func agrees(context.Context) *mcp.ElicitResult { return agenttools.Agreed() }

func answers(reply mcp.ElicitResult) user {
	return func(context.Context) *mcp.ElicitResult { return new(reply) }
}

// A chat is a real MCP client.
type chat struct {
	*mcp.ClientSession
	t testing.TB

	mu      sync.Mutex
	prompts []string
}

// chat starts an agent. With no user, its client cannot ask.
func (w *world) chat(u user) *chat { return w.chatOver(w.serve(), u, mcp.ClientOptions{}) }

func (w *world) serve() mcp.Transport {
	near, far := mcp.NewInMemoryTransports()
	must(must(agenttools.NewServer(w.tools)).Connect(w.t.Context(), far, nil))
	return near
}

func (w *world) chatOver(link mcp.Transport, u user, options mcp.ClientOptions) *chat {
	c := &chat{t: w.t}
	if u != nil {
		options.ElicitationHandler = func(ctx context.Context, prompt *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			c.mu.Lock()
			c.prompts = append(c.prompts, prompt.Params.Message)
			c.mu.Unlock()
			return u(ctx), nil
		}
	}
	c.ClientSession = must(mcp.NewClient(&mcp.Implementation{Name: "test"}, &options).Connect(w.t.Context(), link, &mcp.ClientSessionOptions{ProtocolVersion: w.protocol}))
	w.t.Cleanup(func() { _ = c.Close() }) // the agent may have been killed
	return c
}

func (c *chat) asked() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.prompts
}

func (c *chat) call(tool string, arguments any) outcome {
	c.t.Helper()
	result, err := agenttools.Call(c.t.Context(), c.ClientSession, tool, arguments)
	if err != nil {
		c.t.Errorf("%s: %v", tool, err)
	}
	return outcome{result, c.t}
}

func (c *chat) quote(cart string) outcome {
	return c.call(agenttools.QuotePayment, agenttools.QuoteArguments{MerchantID: aurora.ID, CartID: cart})
}

func (c *chat) quoteRoom() string {
	c.t.Helper()
	return c.quote(room).is("quoted", "").QuoteID
}

func (c *chat) pay(id string) outcome {
	return c.call(agenttools.PayQuote, agenttools.PayArguments{QuoteID: id})
}

func (c *chat) status(id string) outcome {
	return c.call(agenttools.PaymentStatus, agenttools.StatusArguments{PaymentID: id})
}

type outcome struct {
	agenttools.Result
	t testing.TB
}

func (o outcome) is(status, reason string) outcome {
	o.t.Helper()
	if o.Status != status || o.Reason != reason || o.Advice == "" {
		o.t.Fatalf("got %+v; want the status %q, the reason %q and advice", o.Result, status, reason)
	}
	return o
}

// settle lets time pass until a payment has an outcome. On a slow machine, any payment may need that.
func (w *world) settle(c *chat, paid outcome) outcome {
	w.t.Helper()
	w.Eventually("the payment has an outcome", func() bool {
		if paid.Status == "unknown" {
			w.Advance(5 * time.Second)
		} else if paid.Status != "pending" {
			return true
		}
		paid = c.status(paid.PaymentID)
		return false
	})
	return paid
}

func (w *world) expectCharges(want int) {
	w.t.Helper()
	if got := w.stripe.Charges(); len(got) != want {
		w.t.Fatalf("got the charges %+v; want %d", got, want)
	}
}

// expectPaidOnce checks the stand-in's books and the ledger's.
func (w *world) expectPaidOnce(c *chat, paid outcome) {
	w.t.Helper()
	w.settle(c, paid).is("succeeded", "")
	w.expectCharges(1)
	if charge := w.stripe.Charges()[0]; charge.Amount != roomPrice.Minor || charge.Currency != "eur" {
		w.t.Errorf("got the charge %+v; want %s", charge, roomPrice)
	}
	if attempts := w.attempts(); len(attempts) != 1 || attempts[0].State != "succeeded" {
		w.t.Errorf("got the attempts %+v; want one that succeeded", attempts)
	}
}

func (w *world) attempts() []api.Attempt {
	return servicetest.Read[api.Attempts](w.Auditor.Get("/v1/attempts")).Attempts
}

// inEachProtocol runs a test in each version of MCP that has elicitation.
func inEachProtocol(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	for _, version := range []string{"2025-06-18", "2025-11-25", "2026-07-28"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.protocol = version
			test(t, w)
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
