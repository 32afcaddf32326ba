package httpapi

import (
	"cmp"
	"context"
	"hash/maphash"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/mandated-ap2/mandated/budget"
	"github.com/mandated-ap2/mandated/internal/overload"
	"github.com/mandated-ap2/mandated/verifier"
	"github.com/mandated-ap2/mandated/verifier/api"
)

// DefaultRate is far above what a replica can decide in a second, so it stops only a runaway.
const DefaultRate = 100_000

// Rates are the calls a second that one replica takes. Zero means [DefaultRate].
type Rates struct {
	PerKey     int
	PerAddress int // of calls with no key, or a bad one
}

// A gate finds out who is calling, holds them to their rate, and gives them a [ticket].
type gate struct {
	service   *verifier.Service
	rates     Rates
	proxies   Proxies
	seed      maphash.Seed
	keys      *overload.Limiter[uint64] // good keys only, by their hash under seed
	addresses *overload.Limiter[netip.Prefix]
	room      *room
}

func newGate(service *verifier.Service, rates Rates, proxies Proxies) *gate {
	rates = Rates{cmp.Or(rates.PerKey, DefaultRate), cmp.Or(rates.PerAddress, DefaultRate)}
	return &gate{
		service: service, rates: rates, proxies: proxies, seed: maphash.MakeSeed(), room: newRoom(),
		keys: overload.NewLimiter[uint64](rates.PerKey), addresses: overload.NewLimiter[netip.Prefix](rates.PerAddress),
	}
}

var errNoKey = api.NewProblem(http.StatusUnauthorized, "unauthorized", "send an API key, as Authorization: Bearer KEY")

func (g *gate) admit(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if isProbe(c) {
			return next(c)
		}
		t := &ticket{room: g.room, lane: &g.room.keyless, unidentified: errNoKey}
		c.Set(ticketKey, t)
		if err := g.identify(c.Request(), t); err != nil {
			return err
		}
		defer t.leave()
		return next(c)
	}
}

// identify fails only for a caller past its rate: whether a call needs a key is for [allow] to say.
func (g *gate) identify(request *http.Request, t *ticket) error {
	scheme, secret, _ := strings.Cut(request.Header.Get(echo.HeaderAuthorization), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return g.countAddress(request)
	}
	ctx, secret := request.Context(), strings.TrimSpace(secret)
	key := maphash.String(g.seed, secret)
	var pastRate error
	if !g.keys.Knows(key) { // counted first, so that the rate bounds the look-ups
		if pastRate = g.countAddress(request); pastRate != nil && !g.service.RecognisesKey(ctx, secret) {
			return pastRate
		}
	}
	if t.caller, t.unidentified = g.authenticate(ctx, key, secret); t.unidentified != nil {
		return pastRate
	}
	t.lane = &g.room.keyed
	overload.Favour(ctx)
	return rateError(g.keys.Allow(key, time.Now()), "this key", g.rates.PerKey)
}

func (g *gate) countAddress(request *http.Request) error {
	return rateError(g.addresses.Allow(overload.Network(g.proxies.sender(request)), time.Now()), "without a valid key, this address", g.rates.PerAddress)
}

// authenticate makes unfamiliar keys queue, since each costs a query and anyone can invent them.
func (g *gate) authenticate(ctx context.Context, key uint64, secret string) (verifier.Caller, error) {
	if !g.keys.Knows(key) {
		turn, ok := g.room.lookups.Take(ctx, 1)
		if !ok {
			return verifier.Caller{}, errOverloaded
		}
		defer turn.Return()
	}
	caller, err := g.service.Authenticate(ctx, secret)
	if err != nil && verifier.ProblemOf(err).Status == http.StatusUnauthorized {
		g.keys.Forget(key)
	}
	return caller, err
}

var errOverloaded = verifier.ProblemOf(budget.ErrOverloaded)

func rateError(allowed bool, who string, perSecond int) error {
	if allowed {
		return nil
	}
	return api.NewProblem(http.StatusTooManyRequests, "rate_limited", "%s may make %d calls a second: send the same request again later", who, perSecond)
}
