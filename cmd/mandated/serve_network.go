package main

import (
	"net/netip"

	"github.com/spf13/pflag"
)

const (
	defaultMetricsListen = "127.0.0.1:9402"
	metricsOff           = "off"
)

func (o *serveOptions) addNetworkFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Listen, "listen", defaultListen, "`address` to listen on; beyond loopback it needs --tls-cert or --behind-tls-proxy")
	flags.StringVar(&o.TLS.CertFile, "tls-cert", "", "PEM `file` with the certificate and its chain, reloaded when it changes")
	flags.StringVar(&o.TLS.KeyFile, "tls-key", "", "PEM `file` with the certificate's private key")
	flags.BoolVar(&o.TLS.AtProxy, "behind-tls-proxy", false, "a proxy in front ends TLS, so plain HTTP may be served beyond loopback")
	flags.StringSliceVar(&o.proxies, "trusted-proxy", nil, "`address` or network of that proxy, whose X-Forwarded-For and -Proto are believed; repeatable")
	flags.StringVar(&o.Metrics.Listen, "metrics-listen", defaultMetricsListen, "`address` for Prometheus's /metrics, or "+metricsOff)
}

func (o *serveOptions) completeNetwork(flags *pflag.FlagSet) error {
	// Replicas on one machine share the default, which a sandbox leaves to them.
	o.Metrics.Optional = !flags.Changed("metrics-listen")
	if o.Metrics.Listen == metricsOff || o.Metrics.Optional && o.sandbox {
		o.Metrics.Listen = ""
	}
	switch {
	case (o.TLS.CertFile == "") != (o.TLS.KeyFile == ""):
		return misusef("TLS needs both --tls-cert and --tls-key")
	case len(o.proxies) > 0 && !o.TLS.AtProxy:
		return misusef("--trusted-proxy needs --behind-tls-proxy")
	}
	for _, text := range o.proxies {
		network, err := parseNetwork(text)
		if err != nil {
			return misusef("--trusted-proxy takes an address or a network, such as 10.0.0.5 or 10.0.0.0/24, not %q", text)
		}
		o.Proxies = append(o.Proxies, network)
	}
	return nil
}

func parseNetwork(text string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		return address.Unmap().Prefix(address.Unmap().BitLen())
	}
	return netip.ParsePrefix(text)
}
