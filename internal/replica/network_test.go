package replica_test

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mandated-ap2/mandated/internal/pgtest"
	"github.com/mandated-ap2/mandated/internal/replica"
	"github.com/mandated-ap2/mandated/internal/servicetest"
	"github.com/mandated-ap2/mandated/internal/tlstest"
	"github.com/mandated-ap2/mandated/verifier/client"
	"github.com/mandated-ap2/mandated/verifier/httpapi"
)

const anyPort = "127.0.0.1:0"

// start serves until the test ends.
func start(t *testing.T, config replica.Config) (*replica.Replica, *servicetest.Log) {
	log := new(servicetest.Log)
	config.Listen, config.DataDir, config.DatabaseURL = cmp.Or(config.Listen, anyPort), t.TempDir(), pgtest.URL(t)
	config.Service.Log = slog.New(slog.NewTextHandler(log, nil))
	r := must(replica.Open(t.Context(), config))
	served := make(chan error, 1)
	go func() { served <- r.Serve(t.Context()) }()
	t.Cleanup(func() {
		if err := errors.Join(<-served, r.Close()); err != nil {
			t.Errorf("stop: %v", err)
		}
	})
	return r, log
}

// An answer is a reply that has been read and closed.
type answer struct {
	*http.Response
	text string
}

// call makes one request on a new connection. A nil ca trusts no private authority.
func call(ca *tlstest.CA, method, address, body string, header http.Header) answer {
	transport := &http.Transport{DisableKeepAlives: true, ForceAttemptHTTP2: true}
	if ca != nil {
		transport.TLSClientConfig = ca.Client()
	}
	request := must(http.NewRequestWithContext(context.Background(), method, address, strings.NewReader(body)))
	if header != nil {
		request.Header = header
	}
	reply, err := transport.RoundTrip(request)
	if err != nil {
		panic(err)
	}
	defer reply.Body.Close()
	return answer{reply, string(must(io.ReadAll(reply.Body)))}
}

func cookieIsSecure(r *replica.Replica, ca *tlstest.CA, proto ...string) bool {
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "X-Forwarded-Proto": proto}
	reply := call(ca, http.MethodPost, r.URL+"/console/sign-in", url.Values{"key": {r.AdminKey}}.Encode(), header)
	return reply.Cookies()[0].Secure
}

func TestTLSIsServedAndReloaded(t *testing.T) {
	t.Parallel()
	ca, expiry := tlstest.NewCA(), time.Now().Add(time.Hour).Truncate(time.Second)
	files := replica.TLS{CertFile: filepath.Join(t.TempDir(), "cert"), KeyFile: filepath.Join(t.TempDir(), "key")}
	issue := func() {
		pair := ca.Issue(expiry)
		must(0, errors.Join(os.WriteFile(files.CertFile, pair.Chain, 0o600), os.WriteFile(files.KeyFile, pair.Key, 0o600)))
	}
	issue()
	r, _ := start(t, replica.Config{TLS: files})
	admin := must(client.New(client.Config{URL: r.URL, Key: r.AdminKey, Transport: &http.Transport{TLSClientConfig: ca.Client()}}))
	if err := admin.Healthy(t.Context()); err != nil || !cookieIsSecure(r, ca) {
		t.Errorf("health gave %v, or the console's cookie is not Secure", err)
	}

	expiry = expiry.Add(time.Hour)
	issue()
	for giveUp := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		reply := call(ca, http.MethodGet, r.URL+"/livez", "", nil)
		if reply.Proto != "HTTP/1.1" || time.Now().After(giveUp) {
			t.Fatalf("still the old certificate, over %s", reply.Proto)
		}
		if reply.TLS.PeerCertificates[0].NotAfter.Equal(expiry) {
			break
		}
	}
}

func TestPlainHTTPBeyondLoopbackNeedsAProxy(t *testing.T) {
	t.Parallel()
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		if _, err := replica.Open(t.Context(), replica.Config{Listen: address, DataDir: t.TempDir()}); !errors.Is(err, replica.ErrPlainHTTP) {
			t.Errorf("%s gave %v", address, err)
		}
	}
	r, _ := start(t, replica.Config{Listen: ":0", TLS: replica.TLS{AtProxy: true}})
	if reply := call(nil, http.MethodGet, "http://127.0.0.1:"+must(url.Parse(r.URL)).Port()+"/healthz", "", nil); reply.StatusCode != http.StatusOK {
		t.Errorf("behind a proxy, health is %s", reply.Status)
	}
}

// limited reports whether any of some keyless calls, each with the header that forwarded makes, is past its rate.
func limited(r *replica.Replica, forwarded func(fresh string) []string) bool {
	for i := range byte(30) {
		header := http.Header{"X-Forwarded-For": forwarded(netip.AddrFrom4([4]byte{192, 0, 2, i}).String())}
		if reply := call(nil, http.MethodGet, r.URL+"/v1/pause", "", header); reply.StatusCode == http.StatusTooManyRequests {
			return true
		}
	}
	return false
}

func TestOnlyWhatATrustedProxyAddsIsBelieved(t *testing.T) {
	t.Parallel()
	behind := func(network string, rate int) *replica.Replica {
		r, _ := start(t, replica.Config{Proxies: httpapi.Proxies{netip.MustParsePrefix(network)}, Rates: httpapi.Rates{PerAddress: rate}})
		return r
	}
	trusting, wary := behind("127.0.0.0/8", 1), behind("198.51.100.0/24", 1)
	if limited(trusting, func(fresh string) []string { return []string{"203.0.113.1", "203.0.113.2, " + fresh} }) {
		t.Error("callers behind the proxy share a rate")
	}
	for name, forwarded := range map[string]func(string) []string{
		"an earlier entry":      func(fresh string) []string { return []string{fresh + ", 203.0.113.3"} },
		"an earlier line":       func(fresh string) []string { return []string{fresh, "[2001:db8::1]:443"} },
		"a last entry of junk":  func(fresh string) []string { return []string{fresh + ", x" + fresh} },
		"addresses in one /64 ": func(fresh string) []string { return []string{"2001:db8:1::" + fresh} },
	} {
		if !limited(trusting, forwarded) {
			t.Errorf("a caller escaped its rate with %s", name)
		}
	}
	if cookieIsSecure(wary, nil, "https") || !limited(wary, func(fresh string) []string { return []string{fresh} }) {
		t.Error("a peer that is not the proxy was believed")
	}
	if r := behind("127.0.0.1/32", 0); !cookieIsSecure(r, nil, "https") || cookieIsSecure(r, nil, "https, http") {
		t.Error("the cookie does not follow the proxy's X-Forwarded-Proto")
	}
}

func TestATakenMetricsAddressStopsAStartOnlyIfItWasNamed(t *testing.T) {
	t.Parallel()
	taken := must(net.Listen("tcp", anyPort))
	defer taken.Close()
	address := replica.MetricsAddress{Listen: taken.Addr().String()}
	if _, err := replica.Open(t.Context(), replica.Config{Listen: anyPort, DataDir: t.TempDir(), Metrics: address}); err == nil || !strings.Contains(err.Error(), "--metrics-listen") {
		t.Errorf("a named address that is taken gave %v", err)
	}
	address.Optional = true
	if r, log := start(t, replica.Config{Metrics: address}); r.MetricsURL != "" || !strings.Contains(log.String(), "serves no metrics") {
		t.Errorf("metrics are at %q, and the log is:\n%s", r.MetricsURL, log)
	}
}

func TestMetricsHaveTheirOwnAddressAndNoCallersText(t *testing.T) {
	t.Parallel()
	r, _ := start(t, replica.Config{Metrics: replica.MetricsAddress{Listen: anyPort}})
	admin := http.Header{"Authorization": {"Bearer " + r.AdminKey}}
	for _, path := range []string{"/hush", "/v1/attempts/hush", "/v1/attempts/hush/hush", "/console/hush", "/metrics"} {
		call(nil, "HUSH", r.URL+path, "", admin)
		if strings.Contains(call(nil, http.MethodGet, r.URL+path, "", admin).text, "# TYPE") {
			t.Errorf("the API's address serves metrics at %s", path)
		}
	}
	if reply := call(nil, http.MethodGet, strings.TrimSuffix(r.MetricsURL, "metrics")+"v1/keys", "", admin); reply.StatusCode != http.StatusNotFound {
		t.Errorf("the metrics' address answers an API call with %s", reply.Status)
	}
	text := call(nil, http.MethodGet, r.MetricsURL, "", nil).text
	const want = `mandated_request_duration_seconds_count{method="GET",route="/v1/attempts/:id",status="404"}`
	if !strings.Contains(text, want) || !strings.Contains(text, "mandated_database_up 1") || strings.Contains(strings.ToLower(text), "hush") {
		t.Errorf("the metrics are:\n%s", text)
	}
}

func TestMain(m *testing.M) { pgtest.Main(m) }
