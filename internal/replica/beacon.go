package replica

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// A Beacon tells commands where the service of a data folder is listening, so that they send
// the folder's keys to nobody else. Once that service has stopped, another may have its port.
type Beacon string

// path holds the URL, and is locked while that is true.
func (b Beacon) path() string { return filepath.Join(string(b), ".url") }

// Light publishes the URL until ctx or the process ends.
func (b Beacon) Light(ctx context.Context, url string) error {
	if err := os.WriteFile(b.path(), []byte(url), 0o600); err != nil {
		return err
	}
	lit := flock.New(b.path())
	if err := lit.Lock(); err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = lit.Unlock() }) // if that fails, the end of the process does it
	return nil
}

// URL returns where the service is listening, or "" if it is not running.
func (b Beacon) URL() string {
	lit := flock.New(b.path(), flock.SetFlag(os.O_RDONLY))
	defer lit.Close()
	if free, err := lit.TryRLock(); free || err != nil {
		return ""
	}
	url, _ := os.ReadFile(b.path()) // "" if it was deleted
	return string(url)
}

// Dial connects only while the service holds the address, which a resend could outlast.
func (b Beacon) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	if b.URL() != "http://"+address {
		return nil, &net.OpError{Op: "dial", Net: network, Err: errors.New("the service of " + string(b) + " is not listening there")}
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}
