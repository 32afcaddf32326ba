package httpapi

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
)

// Proxies are the networks whose X-Forwarded-For and X-Forwarded-Proto are believed.
type Proxies []netip.Prefix

// sender returns the "host:port" of the caller, as far as it is known. The port may be 0.
func (p Proxies) sender(request *http.Request) string {
	forwarded := p.report(request, echo.HeaderXForwardedFor)
	if forwarded == "" {
		return request.RemoteAddr
	}
	if address, err := netip.ParseAddr(forwarded); err == nil {
		return netip.AddrPortFrom(address, 0).String()
	}
	if _, err := netip.ParseAddrPort(forwarded); err == nil {
		return forwarded
	}
	return request.RemoteAddr
}

func (p Proxies) overTLS(request *http.Request) bool {
	return request.TLS != nil || p.report(request, echo.HeaderXForwardedProto) == "https"
}

// report returns what a trusted peer added to a header: its last entry. The caller may have written the others.
func (p Proxies) report(request *http.Request, header string) string {
	lines := request.Header.Values(header)
	if len(lines) == 0 || !p.include(request.RemoteAddr) {
		return ""
	}
	last := lines[len(lines)-1]
	return strings.TrimSpace(last[strings.LastIndexByte(last, ',')+1:])
}

func (p Proxies) include(peer string) bool {
	socket, _ := netip.ParseAddrPort(peer) // no network contains the zero address
	return slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(socket.Addr().Unmap().WithZone("")) })
}
