package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"

	"github.com/gofrs/flock"

	"github.com/mandated-ap2/mandated/internal/replica"
)

// DefaultListen is not the real service's default, so that both can run and neither is taken for the other.
const DefaultListen = "127.0.0.1:8403"

const (
	urlFile = "url"
	// liveFile is locked while the URL is the sandbox's. After a crash another server may have the port.
	liveFile = "url.lock"
)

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
	if err := f.write(urlFile, url); err != nil {
		return err
	}
	live := flock.New(f.path(liveFile))
	if err := live.Lock(); err != nil {
		return err
	}
	ready(url)
	<-ctx.Done()
	return live.Unlock()
}

// URL returns where the sandbox is listening, or "" if it is not running.
func (f Folder) URL() string {
	if !f.has(liveFile) {
		return ""
	}
	live := flock.New(f.path(liveFile))
	defer live.Close()
	if free, err := live.TryRLock(); free || err != nil {
		return ""
	}
	url, _ := f.read(urlFile) // "" if it was deleted
	return url
}

// Dial connects to the sandbox only while it holds the address, so that a resend
// cannot take its keys to a server that has since been given the port.
func (f Folder) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	if f.URL() != "http://"+address {
		return nil, &net.OpError{Op: "dial", Net: network, Err: errors.New("the sandbox has stopped")}
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}
