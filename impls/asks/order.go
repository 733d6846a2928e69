// Package asks is the family of ask queues: one application's requests, which
// the scheduler walks by priority, then creation time, then arrival.
package asks

import (
	"cmp"
	"math"

	"github.com/benchrun/benchrun/family"
)

// NoPriority is the top priority of a queue with nothing pending.
const NoPriority = math.MinInt32

// An Ask is one request. Its caller owns it, and changes it only through the
// Queue for as long as it is in one.
type Ask struct {
	Key       string
	Created   int64
	Size      int64 // of one copy; it feeds the queue's totals
	Priority  int32
	Wanted    int32 // copies still to place: the ask is pending while this is positive
	Allocated int32 // copies placed
	Tag       int32 // the caller's own

	arrival uint64
	queue   *Queue
	bucket  *bucket // with slot, where bitmap keeps it
	slot    uint32
}

// compare is the walk's order. No two asks of one queue are equal.
func compare(a, b *Ask) int {
	switch {
	case a.Priority != b.Priority:
		return cmp.Compare(b.Priority, a.Priority)
	case a.Created != b.Created:
		return cmp.Compare(a.Created, b.Created)
	}
	return cmp.Compare(a.arrival, b.arrival)
}

// An Index finds a design's asks by key.
type Index interface {
	// Reset empties the index and makes room for the given number of asks.
	Reset(room int)
	// Put adds an ask and returns the one that it replaces, or nil.
	Put(*Ask) (replaced *Ask)
	// Find returns the ask with the key, or nil.
	Find(key string) *Ask
	// Take is Find, and removes the ask.
	Take(key string) *Ask
	// All visits every ask, in no particular order.
	All(visit func(*Ask))
}

// An Order is one design for keeping a Queue's asks in order. The queue checks
// each change, and applies it to the ask and the Index, before it tells the order.
type Order interface {
	Index

	// Load replaces the contents by a copy of sorted, which may hold asks
	// that are not pending.
	Load(sorted []*Ask)
	// Insert adds a pending ask, the latest to arrive.
	Insert(*Ask)
	// Delete drops an ask, pending or not.
	Delete(*Ask)
	// Exhaust notes that an ask has stopped being pending.
	Exhaust(*Ask)
	// Revive notes that asks have become pending again.
	Revive([]*Ask)
	// Walk visits the pending asks in order until visit returns false.
	Walk(visit func(*Ask) bool)
	// Top returns the highest pending priority, or NoPriority.
	Top() int32
}

// A Constructor makes an empty order.
type Constructor func() Order

// Variants are the designs, baseline first.
var Variants = family.List[Constructor]{
	{Name: "resort", New: newResort},
	{Name: "btree", New: newBTree},
	{Name: "sort-on-add", New: newSortOnAdd},
	{Name: "sort-on-insert", New: newSortOnInsert},
	{Name: "shipped", New: newShipped},
	{Name: "cursor", New: newCursor},
	{Name: "bitmap", New: newBitmap},
}
