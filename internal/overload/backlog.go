package overload

import (
	"container/list"
	"sync"
)

// A Backlog bounds the bytes of the replies that are being written. A reply that is
// ready may tell of money that has moved, so it is never the one refused: the oldest are cut off.
type Backlog struct {
	mu      sync.Mutex
	free    int
	replies list.List // of *unread, oldest first
}

type unread struct {
	size int
	cut  func()
}

// NewBacklog returns a backlog of this many bytes.
func NewBacklog(capacity int) *Backlog { return &Backlog{free: capacity} }

// Add counts a reply until done is called. Before then, cut may be called to make its writing fail.
func (b *Backlog) Add(size int, cut func()) (done func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.free < size && b.replies.Len() > 0 {
		oldest := b.replies.Front()
		oldest.Value.(*unread).cut()
		b.drop(oldest)
	}
	b.free -= size
	place := b.replies.PushBack(&unread{size, cut})
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.drop(place)
	}
}

func (b *Backlog) drop(place *list.Element) {
	reply := b.replies.Remove(place).(*unread)
	b.free += reply.size
	reply.size = 0 // one that was cut is dropped twice
}
