package demo

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/internal/agenttools"
	"github.com/mandated-ap2/mandated/internal/shop"
	"github.com/mandated-ap2/mandated/internal/stripe"
	"github.com/mandated-ap2/mandated/internal/stripetest"
	"github.com/mandated-ap2/mandated/mandate"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

const traveller, room = "traveller", "cart-81"

var aurora = mandate.Merchant{ID: "hotel-aurora", Name: "Hotel Aurora Lisbon", Website: "https://aurora.example"}

// onStage plays the story while the hotel's site and the agent's tools are up.
func (b *booking) onStage(ctx context.Context, url, adminKey string, log *slog.Logger) error {
	admin, err := client.New(client.Config{URL: url, Key: adminKey})
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", AnyPort)
	if err != nil {
		return err
	}
	s := &stage{ctx: ctx, clock: b.clock, cast: fixtures.NewCast(b.clock.now), admin: admin}
	site := &http.Server{Handler: s.enrolHotel("http://" + listener.Addr().String()), ReadHeaderTimeout: 5 * time.Second}
	go func() { _ = site.Serve(listener) }() // until Close
	defer site.Close()
	tools := s.enrolTraveller(log)
	if s.err != nil {
		return s.err
	}
	if b.session, err = b.connect(ctx, tools); err != nil {
		return err
	}
	defer b.session.Close()
	return b.play(ctx)
}

func (s *stage) enrolHotel(url string) *shop.Shop {
	hotel := shop.New(shop.Config{Merchant: s.shop(aurora)})
	hotel.PutCart(room, fixtures.EUR("214.80"))
	party := hotel.Party(url)
	party.CompleteURL = "" // so the built-in processor charges
	s.check(s.admin.PutParty(s.ctx, aurora.ID, api.Party{Party: party}))
	return hotel
}

func (s *stage) enrolTraveller(log *slog.Logger) agenttools.Config {
	card := api.Instrument{ID: fixtures.Card.ID, Type: fixtures.Card.Type, Label: "Visa ending 4242", Credential: api.Credential{stripe.PartyID: stripetest.Credential}}
	s.check(s.admin.PutParty(s.ctx, fixtures.WalletID, api.Party{Party: s.cast.Wallet.Party()}))
	s.check(s.admin.PutAccount(s.ctx, traveller, api.Account{Signers: []api.Signer{{Issuer: fixtures.WalletID}}, Instruments: []api.Instrument{card}}))
	open := s.cast.Wallet.Open(fixtures.Budget(fixtures.EUR("500.00")))
	return agenttools.Config{
		Service: s.admin.WithKey(s.key(api.Agent, "travel-agent", traveller)), Account: traveller, Now: s.clock.now, Log: log,
		Signer: agenttools.Signer{Key: s.cast.Agent.Key, Mandate: open, Audience: fixtures.Audience},
	}
}

func (b *booking) connect(ctx context.Context, tools agenttools.Config) (*mcp.ClientSession, error) {
	server, err := agenttools.NewServer(tools)
	if err != nil {
		return nil, err
	}
	near, far := mcp.NewInMemoryTransports()
	if _, err := server.Connect(ctx, far, nil); err != nil {
		return nil, err
	}
	return mcp.NewClient(&mcp.Implementation{Name: "demo"}, &mcp.ClientOptions{ElicitationHandler: b.confirm}).Connect(ctx, near, nil)
}
