package verifier

import (
	"context"
	"sync"

	"github.com/mandated-ap2/mandated/budget"
)

// These bound each processor's inquiries, so that one that hangs delays only its own.
const (
	inquiriesAtOnce = 8
	maxInquiries    = 1024
)

type inquiryQueues struct {
	ctx     context.Context // the service's, since an inquiry outlives the call that queues it
	workers *sync.WaitGroup

	mu          sync.Mutex
	byProcessor map[string]*inquiryQueue
}

type inquiryQueue struct {
	turns   chan struct{}
	waiting map[budget.Key]bool // for a turn or for the answer
}

func newInquiryQueues(ctx context.Context, workers *sync.WaitGroup) *inquiryQueues {
	return &inquiryQueues{ctx: ctx, workers: workers, byProcessor: map[string]*inquiryQueue{}}
}

// add drops what is waiting already or does not fit: the ledger gives the attempt another turn.
func (qs *inquiryQueues) add(processor string, attempt budget.Key, inquire func(context.Context)) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	q := qs.byProcessor[processor]
	if q == nil {
		q = &inquiryQueue{turns: make(chan struct{}, inquiriesAtOnce), waiting: map[budget.Key]bool{}}
		qs.byProcessor[processor] = q
	}
	if q.waiting[attempt] || len(q.waiting) >= maxInquiries || qs.ctx.Err() != nil {
		return
	}
	q.waiting[attempt] = true
	qs.workers.Go(func() {
		defer qs.remove(q, attempt)
		select {
		case <-qs.ctx.Done():
		case q.turns <- struct{}{}:
			inquire(qs.ctx)
			<-q.turns
		}
	})
}

func (qs *inquiryQueues) remove(q *inquiryQueue, attempt budget.Key) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	delete(q.waiting, attempt)
}
