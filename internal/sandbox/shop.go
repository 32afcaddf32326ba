package sandbox

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/mandated-ap2/mandated/fixtures"
	"github.com/mandated-ap2/mandated/internal/keyfile"
	"github.com/mandated-ap2/mandated/internal/shop"
	"github.com/mandated-ap2/mandated/verifier/api"
	"github.com/mandated-ap2/mandated/verifier/client"
)

// The example merchant's party, and the first of its carts.
const (
	ShopID   = "shop"
	ShopCart = "cart-1"
)

var carts = map[string]string{ShopCart: "38.20", "cart-2": "12.50", "cart-3": "214.80"}

// withShop serves the example merchant for as long as use runs. Its port is new at each start, so it is enrolled each time.
func (f Folder) withShop(ctx context.Context, url, adminKey string, use func() error) error {
	merchant, err := f.newShop(url)
	if err != nil {
		return err
	}
	admin, err := client.New(client.Config{URL: url, Key: adminKey})
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	server := &http.Server{Handler: merchant, ReadHeaderTimeout: 5 * time.Second}
	go func() { _ = server.Serve(listener) }() // until Close
	defer server.Close()
	if _, err := admin.PutParty(ctx, ShopID, api.Party{Party: merchant.Party("http://" + listener.Addr().String())}); err != nil {
		return err
	}
	return use()
}

func (f Folder) newShop(url string) (*shop.Shop, error) {
	merchantKey, noMerchant := parseFile(f, "merchant.jwk", keyfile.Private)
	processorKey, noProcessor := parseFile(f, "processor.jwk", keyfile.Private)
	trust, noTrust := parseFile(f, trustFile, keyfile.Trust)
	apiKey, noAPIKey := f.Key(api.Processor)
	service, err := client.New(client.Config{URL: url, Key: apiKey})
	if err := errors.Join(noMerchant, noProcessor, noTrust, noAPIKey, err); err != nil {
		return nil, err
	}
	cast := fixtures.NewCast(time.Now)
	cast.Merchant.Key, cast.Processor.Key = merchantKey, processorKey
	merchant := shop.New(shop.Config{Merchant: cast.Merchant, Processor: cast.Processor, Trust: trust, Service: service})
	for id, total := range carts {
		merchant.PutCart(id, fixtures.EUR(total))
	}
	return merchant, nil
}

func parseFile[T any](f Folder, name string, parse func([]byte) (T, error)) (value T, err error) {
	text, err := f.read(name)
	if err != nil {
		return value, err
	}
	return parse([]byte(text))
}
