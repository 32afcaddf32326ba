package main

import (
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/internal/tlstest"
)

func TestServeRefusesABadNetworkSetUp(t *testing.T) {
	s := newShell(t)
	const serve = "mandated serve --listen 127.0.0.1:0 "
	s.exits(2, serve+"--listen :0", "only on loopback", "--tls-cert and --tls-key", "--behind-tls-proxy")
	s.exits(2, serve+"--tls-cert cert.pem", "needs both")
	s.exits(2, serve+"--trusted-proxy 127.0.0.1", "needs --behind-tls-proxy")
	s.exits(2, serve+"--behind-tls-proxy --trusted-proxy proxy", "an address or a network")
	s.exits(2, serve+"--sandbox --behind-tls-proxy", "the sandbox speaks plain HTTP")
	s.exits(1, serve+"--tls-cert cert.pem --tls-key key.pem", "cert.pem: no such file", "the key's file cannot be read")

	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	s.exits(1, "MANDATED_METRICS_LISTEN="+taken.Addr().String()+" "+serve, "address already in use", "--metrics-listen")
}

func TestCommandsCallAServiceWithAPrivateCA(t *testing.T) {
	s, ca := newShell(t), tlstest.NewCA()
	pair := ca.Issue(time.Now().Add(time.Hour))
	for name, text := range map[string][]byte{"ca.pem": ca.PEM, "cert.pem": pair.Chain, "key.pem": pair.Key} {
		if err := os.WriteFile(filepath.Join(s.dir, name), text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	url, _ := s.serve("--tls-cert cert.pem --tls-key key.pem --metrics-listen off")
	pause := "mandated pause --api-key-file data/admin.key --timeout 1h --server " + url
	// A refused certificate is neither worth a resend nor an unknown outcome.
	s.exits(1, pause, "certificate")
	if runtime.GOOS != "darwin" { // which asks its keychain
		s.ok("SSL_CERT_FILE=ca.pem "+pause, "Paused true")
	}
}

func TestTheSandboxKeepsToItsRates(t *testing.T) {
	url, _ := newShell(t).serve("--sandbox --address-rate 1")
	for range 30 {
		reply, err := http.Get(url + "/v1/pause")
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(reply.Body)
		if _ = reply.Body.Close(); strings.Contains(string(body), "rate_limited") {
			return
		}
	}
	t.Error("no call was past the rate")
}
