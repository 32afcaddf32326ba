package sandbox

import (
	"context"
	"fmt"
	"net"
	"net/netip"

	"github.com/mandated-ap2/mandated/internal/replica"
)

// DefaultListen is not the real service's default, so that both can run and neither is taken for the other.
const DefaultListen = "127.0.0.1:8403"

// CheckListen refuses an address that another machine could reach.
func CheckListen(address string) error {
	host, _, _ := net.SplitHostPort(address)
	if ip, _ := netip.ParseAddr(host); !ip.IsLoopback() && host != "localhost" {
		return fmt.Errorf("the sandbox listens only on loopback, such as %s, and not on %q", DefaultListen, address)
	}
	return nil
}

// Run serves the sandbox until ctx ends, and calls ready once the commands can use it.
// It keeps its own data folder, database and admin key, whatever config has.
func (f Folder) Run(ctx context.Context, config replica.Config, ready func(url string)) error {
	if err := CheckListen(config.Listen); err != nil {
		return err
	}
	if err := f.claim(); err != nil {
		return err
	}
	config.DataDir, config.DatabaseURL, config.Service.AdminKey = string(f), "", ""
	return replica.Run(ctx, config, func(ctx context.Context, url, adminKey string) error {
		if err := f.furnish(ctx, url, adminKey); err != nil {
			return err
		}
		return f.withShop(ctx, url, adminKey, func() error { return f.advertise(ctx, url, ready) })
	})
}

// advertise publishes the URL until ctx ends.
func (f Folder) advertise(ctx context.Context, url string, ready func(url string)) error {
	if err := replica.Beacon(f).Light(ctx, url); err != nil {
		return err
	}
	ready(url)
	<-ctx.Done()
	return nil
}

// URL returns where the sandbox is listening, or "" if it is not running.
func (f Folder) URL() string { return replica.Beacon(f).URL() }
