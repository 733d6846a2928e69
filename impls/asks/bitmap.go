package asks

import (
	"cmp"
	"math/bits"
	"slices"
)

// bitmap keeps a bucket for each priority, in which an ask stays in its slot
// and a bit says whether it is pending. New asks wait in an inbox until the
// order is next read, so a burst is sorted once, and an ask that leaves before
// then is never filed at all.
type bitmap struct {
	keyMap
	inbox []*Ask // an ask here has no bucket, and its slot is its index

	ranked  []*bucket // highest priority first
	active  []uint64  // a bit for each rank, set if its bucket has a pending ask and until Top finds none
	sweepAt int       // the number of buckets at which the empty ones are retired
	retired []*bucket
	recent  [recentBuckets]*bucket // by remainder of the priority

	fullWalks int    // since the last change
	listed    []*Ask // the pending asks, once fullWalks is listAfter
}

// A queue in which nothing fits is walked to its end cycle after cycle. After
// this many such walks with no change between them, it is copied to a plain list.
const listAfter = 2

// recentBuckets is prime, because priorities are often round numbers.
const recentBuckets = 31

func newBitmap() Order { return new(bitmap) }

func (o *bitmap) Load(sorted []*Ask) {
	for _, b := range o.ranked {
		b.empty()
	}
	clear(o.inbox)
	clear(o.listed)
	o.inbox, o.listed, o.fullWalks = slices.Grow(o.inbox[:0], len(sorted)), o.listed[:0], 0
	for len(sorted) > 0 {
		n := 1
		for n < len(sorted) && sorted[n].Priority == sorted[0].Priority {
			n++
		}
		b := o.bucketFor(sorted[0].Priority)
		b.fill(sorted[:n])
		o.activate(b)
		sorted = sorted[n:]
	}
}

func (o *bitmap) Insert(a *Ask) {
	o.fullWalks = 0
	a.bucket, a.slot = nil, uint32(len(o.inbox))
	o.inbox = append(o.inbox, a)
}

func (o *bitmap) Delete(a *Ask) {
	o.fullWalks = 0
	if b := a.bucket; b != nil {
		b.remove(a)
		a.bucket = nil
		return
	}
	last := len(o.inbox) - 1
	moved := o.inbox[last]
	o.inbox[a.slot], moved.slot = moved, a.slot
	o.inbox[last] = nil
	o.inbox = o.inbox[:last]
}

// file moves the inbox into the buckets, oldest first, so that most are appended.
func (o *bitmap) file() {
	if len(o.inbox) > 1 {
		slices.SortFunc(o.inbox, func(a, b *Ask) int {
			return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.arrival, b.arrival))
		})
	}
	for i, a := range o.inbox {
		recent := &o.recent[uint32(a.Priority)%recentBuckets]
		b := *recent
		if b == nil || b.priority != a.Priority {
			b = o.bucketFor(a.Priority)
			*recent = b
		}
		if b.endsBy(a.Created) {
			b.place(a, b.extend())
		} else {
			b.place(a, b.makeRoom(a.Created))
		}
		b.held++
		b.pending += int32(flag(a.Wanted > 0))
		o.activate(b)
		o.inbox[i] = nil
	}
	o.inbox = o.inbox[:0]
}

func (o *bitmap) Exhaust(a *Ask) {
	o.fullWalks = 0
	if b := a.bucket; b != nil {
		b.clearPending(a.slot)
		b.pending--
	}
}

func (o *bitmap) Revive(asks []*Ask) {
	o.fullWalks = 0
	for _, a := range asks {
		b, slot := a.bucket, a.slot
		if b == nil {
			continue
		}
		b.setPending(slot)
		if b.pending++; !b.active || !b.marked(slot/64) {
			b.mark(slot / 64)
			o.activate(b)
		}
	}
}

func (o *bitmap) Walk(visit func(*Ask) bool) {
	if o.fullWalks == listAfter {
		visitAll(o.listed, visit)
		return
	}
	if len(o.inbox) > 0 {
		o.file()
	}
	for i := 0; i < len(o.active); i++ {
		for ranks := o.active[i]; ranks != 0; ranks &= ranks - 1 {
			b := o.ranked[i*64+bits.TrailingZeros64(ranks)]
			for w := b.low; w != noWord; w = b.markedAfter(w) {
				word := b.words[w]
				if word == 0 {
					b.unmark(w) // doing it here spares Exhaust and Delete the test
				}
				for ; word != 0; word &= word - 1 {
					if !visit(b.asks[int(w)*64+bits.TrailingZeros64(word)]) {
						return
					}
				}
			}
		}
	}
	if o.fullWalks++; o.fullWalks == listAfter {
		o.list()
	}
}

func (o *bitmap) list() {
	clear(o.listed)
	o.listed, o.fullWalks = o.listed[:0], 0
	o.Walk(func(a *Ask) bool {
		o.listed = append(o.listed, a)
		return true
	})
	o.fullWalks = listAfter
}

// visitAll is unrolled because each call makes it reload its registers.
func visitAll(asks []*Ask, visit func(*Ask) bool) {
	for ; len(asks) >= 4; asks = asks[4:] {
		if !visit(asks[0]) || !visit(asks[1]) || !visit(asks[2]) || !visit(asks[3]) {
			return
		}
	}
	for _, a := range asks {
		if !visit(a) {
			return
		}
	}
}

func (o *bitmap) Top() int32 {
	if len(o.inbox) > 0 {
		o.file()
	}
	for i, ranks := range o.active {
		for ; ranks != 0; ranks &= ranks - 1 {
			b := o.ranked[i*64+bits.TrailingZeros64(ranks)]
			if b.pending > 0 {
				return b.priority
			}
			b.active, o.active[i] = false, ranks&(ranks-1)
		}
	}
	return NoPriority
}
