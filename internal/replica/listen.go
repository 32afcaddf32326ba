package replica

import (
	"errors"
	"fmt"
	"net"

	"github.com/mandated-ap2/mandated/internal/metrics"
)

// TLS says who encrypts the API's traffic. With its zero value, only loopback is served.
type TLS struct {
	CertFile, KeyFile string
	AtProxy           bool // the operator says that a proxy in front ends TLS
}

// MetricsAddress says where the metrics are served.
type MetricsAddress struct {
	Listen   string // "" for nowhere
	Optional bool   // the replica starts even if the address is taken
}

// ErrPlainHTTP is the refusal to let API keys and credentials cross a network in the clear.
var ErrPlainHTTP = errors.New("plain HTTP is served only on loopback: give --tls-cert and --tls-key or, if a proxy in front ends TLS, --behind-tls-proxy")

func (r *Replica) listen(address string, config TLS) (err error) {
	scheme := "http://"
	if config.CertFile != "" {
		scheme = "https://"
		if r.certificate, err = loadCertificate(config.CertFile, config.KeyFile, r.log); err != nil {
			return err
		}
		r.metrics.WatchCertificate(r.certificate.expiry)
	}
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return fmt.Errorf("read --listen: %w", err)
	}
	if !resolved.IP.IsLoopback() && r.certificate == nil && !config.AtProxy {
		return fmt.Errorf("other machines could reach %q, and %w", address, ErrPlainHTTP)
	}
	if r.listener, err = r.bind(resolved.String()); err != nil {
		return fmt.Errorf("%w (choose another address with --listen)", err)
	}
	r.URL = scheme + r.listener.Addr().String()
	return nil
}

func (r *Replica) listenForScrapes(address MetricsAddress) (err error) {
	if address.Listen == "" {
		return nil
	}
	switch r.scrapes, err = r.bind(address.Listen); {
	case err == nil:
		r.MetricsURL = "http://" + r.scrapes.Addr().String() + metrics.Path
		r.log.Info("serving metrics", "url", r.MetricsURL)
	case address.Optional:
		r.log.Warn("this replica serves no metrics: give it an address of its own with --metrics-listen", "error", err)
	default:
		return fmt.Errorf("%w (choose another address with --metrics-listen, or give it 'off')", err)
	}
	return nil
}

func (r *Replica) bind(address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err == nil {
		r.onClose(func() { _ = listener.Close() }) // Serve may have closed it
	}
	return listener, err
}
