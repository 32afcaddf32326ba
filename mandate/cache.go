package mandate

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	cacheBytes = 24 << 20
	// A parsed prefix takes a few times its text, plus its keys and structs.
	cacheBytesPerChar  = 4
	cacheBytesPerEntry = 2 << 10
	// A longer prefix is verified each time, so that a few cannot empty the cache.
	maxCachedChars = 64 << 10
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
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(text string, _ *prefix) { c.bytes -= cacheCost(text) })
	return c
}

func cacheCost(text string) int { return len(text)*cacheBytesPerChar + cacheBytesPerEntry }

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
	if c == nil || len(text) > maxCachedChars {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(text)
	c.entries.Add(text, p)
	c.bytes += cacheCost(text)
	for c.bytes > cacheBytes {
		c.entries.RemoveOldest()
	}
}
