package asks

import (
	"errors"
	"slices"
)

// What a Queue refuses. A refused change changes nothing.
var (
	ErrEmpty        = errors.New("ask requests nothing: give it a key, a size and at least one copy")
	ErrAllocated    = errors.New("ask is already allocated: deallocate it first")
	ErrNotAllocated = errors.New("ask has no allocated copy to give back")
	ErrUnknown      = errors.New("ask is not in this queue: add it first")
	ErrQueued       = errors.New("ask is in a queue already: remove it first")
)

// A Queue holds what every design needs (checks, totals and the top
// priority) around one Order. It belongs to one goroutine.
type Queue struct {
	order              Order
	arrivals           uint64
	pending, allocated int64
	top                int32 // an upper bound, and exact unless topStale
	topStale           bool
	batch              []*Ask
}

// New returns an empty queue.
func New(design Constructor) *Queue {
	q := &Queue{order: design(), top: NoPriority}
	q.order.Reset(0)
	return q
}

// Add queues a pending ask, replacing any other that has its key.
func (q *Queue) Add(a *Ask) error {
	if a != nil && a.Allocated != 0 {
		return ErrAllocated
	}
	if err := validate(a); err != nil {
		return err
	}
	if a.queue != nil {
		return ErrQueued
	}
	if replaced := q.order.Put(a); replaced != nil {
		q.leave(replaced)
	}
	q.enter(a)
	q.order.Insert(a)
	return nil
}

// Restore returns a queue of asks that arrived in the given order, some of
// them allocated since. It sorts once whatever the design, where adding one by
// one is quadratic in some.
func Restore(design Constructor, arrived []*Ask) (*Queue, error) {
	q := New(design)
	q.order.Reset(len(arrived))
	for i, a := range arrived {
		err := validate(a)
		if err == nil && (a.queue != nil || q.order.Put(a) != nil) {
			err = ErrQueued
		}
		if err != nil {
			for _, entered := range arrived[:i] {
				entered.queue = nil
			}
			return nil, err
		}
		q.enter(a)
	}
	sorted := slices.Clone(arrived)
	slices.SortFunc(sorted, compare)
	q.order.Load(sorted)
	return q, nil
}

func validate(a *Ask) error {
	if a == nil || a.Key == "" || a.Size <= 0 || min(a.Wanted, a.Allocated) < 0 || a.Wanted|a.Allocated == 0 {
		return ErrEmpty
	}
	return nil
}

func (q *Queue) enter(a *Ask) {
	q.arrivals++
	a.arrival, a.queue = q.arrivals, q
	q.count(a, a.Size)
	if a.Wanted > 0 {
		q.raiseTop(a)
	}
}

// count moves the totals by size for each copy of the ask.
func (q *Queue) count(a *Ask, size int64) {
	q.pending += size * int64(a.Wanted)
	q.allocated += size * int64(a.Allocated)
}

func (q *Queue) raiseTop(a *Ask) {
	if a.Priority >= q.top {
		q.top, q.topStale = a.Priority, false
	}
}

// Remove drops the ask with the given key, if any. The empty key drops all.
func (q *Queue) Remove(key string) {
	if key == "" {
		q.order.All(func(a *Ask) { a.queue = nil })
		q.order.Reset(0)
		q.order.Load(nil)
		q.pending, q.allocated, q.top, q.topStale = 0, 0, NoPriority, false
	} else if a := q.order.Take(key); a != nil {
		q.leave(a)
	}
}

func (q *Queue) leave(a *Ask) {
	a.queue = nil
	q.count(a, -a.Size)
	q.topStale = q.topStale || a.Wanted > 0 && a.Priority == q.top
	q.order.Delete(a)
}

// Allocate places one copy of an ask. A walk that calls it must end there.
func (q *Queue) Allocate(a *Ask) error {
	if a == nil || a.queue != q {
		return ErrUnknown
	}
	if a.Wanted == 0 {
		return ErrAllocated
	}
	q.move(a, 1)
	if a.Wanted == 0 {
		q.topStale = q.topStale || a.Priority == q.top
		q.order.Exhaust(a)
	}
	return nil
}

func (q *Queue) move(a *Ask, copies int32) {
	a.Wanted -= copies
	a.Allocated += copies
	q.pending -= a.Size * int64(copies)
	q.allocated += a.Size * int64(copies)
}

// Deallocate makes one copy of each ask pending again, in its old place.
func (q *Queue) Deallocate(asks ...*Ask) error {
	q.batch = q.batch[:0]
	for i, a := range asks {
		if err := q.checkAllocated(a); err != nil {
			for _, moved := range asks[:i] {
				q.move(moved, 1)
			}
			q.topStale = true
			return err
		}
		q.move(a, -1)
		if a.Wanted == 1 {
			q.raiseTop(a)
			q.batch = append(q.batch, a)
		}
	}
	if len(q.batch) > 0 {
		q.order.Revive(q.batch)
	}
	return nil
}

func (q *Queue) checkAllocated(a *Ask) error {
	if a == nil || a.queue != q {
		return ErrUnknown
	}
	if a.Allocated == 0 {
		return ErrNotAllocated
	}
	return nil
}

// Resize changes the size of an ask without moving it.
func (q *Queue) Resize(key string, size int64) error {
	a := q.order.Find(key)
	if a == nil {
		return ErrUnknown
	}
	if size <= 0 {
		return ErrEmpty
	}
	q.count(a, size-a.Size)
	a.Size = size
	return nil
}

// Walk visits the pending asks in order until visit returns false.
func (q *Queue) Walk(visit func(*Ask) bool) { q.order.Walk(visit) }

// TopPriority returns the highest pending priority, or NoPriority.
func (q *Queue) TopPriority() int32 {
	if q.topStale {
		q.top, q.topStale = q.order.Top(), false
	}
	return q.top
}

// Totals returns the summed sizes of the pending and the allocated copies.
func (q *Queue) Totals() (pending, allocated int64) { return q.pending, q.allocated }
