package mandate

import (
	"bytes"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	cacheBytes = 24 << 20
	// A parsed prefix takes a few times its text, plus its keys and structs.
	cacheBytesPerChar  = 4
	cacheBytesPerEntry = 2 << 10
	// Each member or element may be kept as a struct, and each withheld digest as a path, however short its text.
	cacheBytesPerValue = 128
	cacheBytesPerStep  = 24
	// A larger prefix is verified each time, so that a few cannot empty the cache.
	maxCachedChars = 64 << 10
	maxCachedBytes = 512 << 10
)

// prefixCache remembers verified prefixes of chains by their exact bytes, dropping the least recently used.
// It holds only what the bytes alone decide; time and trust are judged at each use. A nil cache holds nothing.
type prefixCache struct {
	mu      sync.Mutex
	entries *simplelru.LRU[string, *prefix]
	bytes   int
}

func newPrefixCache() *prefixCache {
	c := &prefixCache{}
	// NewLRU fails only for a size below 1.
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(text string, p *prefix) { c.bytes -= cacheCost(text, p) })
	return c
}

func cacheCost(text string, p *prefix) int {
	cost := len(text)*cacheBytesPerChar + cacheBytesPerEntry
	for _, l := range p.links {
		claims := l.Claims()
		cost += (bytes.Count(claims.JSON, []byte(",")) + len(l.JWT().Header.X5C)) * cacheBytesPerValue
		for _, path := range claims.Withheld {
			cost += (len(path) + 2) * cacheBytesPerStep
		}
	}
	return cost
}

func (c *prefixCache) get(text string) *prefix {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	p, _ := c.entries.Get(text)
	return p
}

func (c *prefixCache) put(text string, p *prefix) {
	if c == nil || len(text) > maxCachedChars || cacheCost(text, p) > maxCachedBytes {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(text)
	c.entries.Add(text, p)
	c.bytes += cacheCost(text, p)
	for c.bytes > cacheBytes {
		c.entries.RemoveOldest()
	}
}
