package auditlog

import (
	"crypto/rand"
	"crypto/sha256"
)

// A key stands for an account, or an id within one, in less memory.
type key [12]byte

// keySalt keeps whoever chooses ids from making two of them share a key.
var keySalt = rand.Text()

func keyOf(account, id string) key {
	sum := sha256.Sum256([]byte(keySalt + account + "\x00" + id))
	return key(sum[:])
}

const chunkSize = 1024

// A table keeps its values apart from its map, whose slots are up to half empty.
type table[V any] struct {
	places map[key]uint32
	chunks []*[chunkSize]V
}

func newTable[V any]() *table[V] { return &table[V]{places: map[key]uint32{}} }

func (t *table[V]) len() int { return len(t.places) }

func (t *table[V]) get(k key) (value V, found bool) {
	place, found := t.places[k]
	if found {
		value = t.chunks[place/chunkSize][place%chunkSize]
	}
	return value, found
}

func (t *table[V]) set(k key, value V) {
	place, found := t.places[k]
	if !found {
		place = uint32(len(t.places))
		t.places[k] = place
		if place%chunkSize == 0 {
			t.chunks = append(t.chunks, new([chunkSize]V))
		}
	}
	t.chunks[place/chunkSize][place%chunkSize] = value
}
