package asks

import (
	"math"
	"math/bits"
	"slices"
)

// A bucket is the asks of one priority, in order, with holes where some left.
type bucket struct {
	words    []uint64 // a bit for each slot, set if its ask is pending
	marks    []uint64 // a bit for each word, set if it is not zero and until a walk finds it so
	low      uint32   // the first marked word, or noWord
	rank     uint32
	priority int32
	held     int32
	pending  int32
	active   bool    // its rank's bit
	asks     []*Ask  // nil in a hole
	created  []int64 // ascending, holes included, so that it can be searched
}

const noWord = math.MaxUint32

func (b *bucket) setPending(slot uint32)   { b.words[slot/64] |= 1 << (slot % 64) }
func (b *bucket) clearPending(slot uint32) { b.words[slot/64] &^= 1 << (slot % 64) }
func (b *bucket) marked(w uint32) bool     { return b.marks[w/64]&(1<<(w%64)) != 0 }

func (b *bucket) mark(w uint32) {
	b.marks[w/64] |= 1 << (w % 64)
	b.low = min(b.low, w)
}

func (b *bucket) unmark(w uint32) {
	b.marks[w/64] &^= 1 << (w % 64)
	if w == b.low {
		b.low = b.markedAfter(w)
	}
}

func (b *bucket) markedAfter(w uint32) uint32 {
	i := w / 64
	marks := b.marks[i] &^ (2<<(w%64) - 1)
	for marks == 0 {
		if i++; int(i)*64*64 >= len(b.asks) {
			return noWord
		}
		marks = b.marks[i]
	}
	return i*64 + uint32(bits.TrailingZeros64(marks))
}

func (b *bucket) clearBits() {
	clear(b.words[:(len(b.asks)+63)/64])
	clear(b.marks)
	b.low = noWord
}

func (b *bucket) empty() {
	b.clearBits()
	clear(b.asks)
	b.asks, b.created, b.held, b.pending = b.asks[:0], b.created[:0], 0, 0
}

// fill gives an empty bucket its asks.
func (b *bucket) fill(sorted []*Ask) {
	b.spread(sorted, packed)
	b.held = int32(len(sorted))
	for _, w := range b.words {
		b.pending += int32(bits.OnesCount64(w))
	}
}

// How far apart the asks are laid out: spaced leaves room for latecomers.
const (
	packed = 1
	spaced = 2
)

// layOut closes the holes, with no branch on where they are, and spreads the asks again.
func (b *bucket) layOut(stride int) {
	b.clearBits()
	asks, kept := b.asks, 0
	for _, a := range asks {
		asks[kept] = a
		kept += flag(a != nil)
	}
	clear(asks[kept:])
	b.spread(asks[:kept], stride)
}

// spread works from the back, so sorted may be the front of the bucket's own
// array. It leaves enough free slots at the end that the insertions which use
// them up pay for the next layOut.
func (b *bucket) spread(sorted []*Ask, stride int) {
	used := len(sorted) * stride
	if cap(b.asks) <= used+len(sorted)/2 {
		slots := (spaced+1)*len(sorted) + 64
		b.asks, b.created = make([]*Ask, 0, slots), make([]int64, 0, slots)
		b.words, b.marks = make([]uint64, slots/64+1), make([]uint64, slots/(64*64)+1)
	}
	b.asks, b.created = b.asks[:used], b.created[:used]
	for i, a := range slices.Backward(sorted) {
		last := i*stride + stride - 1
		b.asks[last], b.created[last] = nil, a.Created
		b.place(a, uint32(i*stride))
	}
}

// place takes a slot that is not pending, and leaves the counts to its caller.
func (b *bucket) place(a *Ask, slot uint32) {
	a.bucket, a.slot = b, slot
	b.asks[slot], b.created[slot] = a, a.Created
	if a.Wanted > 0 {
		b.setPending(slot)
		b.mark(slot / 64)
	}
}

func (b *bucket) remove(a *Ask) {
	b.asks[a.slot] = nil
	b.held--
	if a.Wanted > 0 {
		b.clearPending(a.slot)
		b.pending--
	}
}

// endsBy reports whether an ask of the given time can take a free slot at the end.
func (b *bucket) endsBy(created int64) bool {
	end := len(b.created)
	return end < cap(b.created) && (end == 0 || b.created[end-1] <= created)
}

func (b *bucket) extend() uint32 {
	end := len(b.asks)
	b.asks, b.created = b.asks[:end+1], b.created[:end+1]
	return uint32(end)
}

// makeRoom returns a free slot behind every ask that is no younger than created.
func (b *bucket) makeRoom(created int64) uint32 {
	if len(b.asks) == cap(b.asks) {
		b.layOut(packed)
	}
	if b.endsBy(created) {
		return b.extend()
	}
	for {
		if at := b.openSlot(created); at >= 0 {
			return uint32(at)
		}
		b.layOut(spaced)
	}
}

// openSlot makes room for a latecomer. It returns -1 if it would have to shift
// so many asks that spacing the bucket out is the better buy.
func (b *bucket) openSlot(created int64) int {
	at, end := b.firstAfter(created), len(b.asks)
	if at > 0 && b.asks[at-1] == nil {
		return at - 1
	}
	hole, reach := end, min(end, at+32+end/64)
	switch offset := slices.Index(b.asks[at:reach], nil); {
	case offset >= 0:
		hole = at + offset
	case reach < end:
		return -1
	default:
		b.extend()
	}
	for ; hole > at; hole-- {
		b.clearPending(uint32(hole - 1))
		b.place(b.asks[hole-1], uint32(hole))
	}
	return at
}

// firstAfter returns the first slot created after the given time. The search
// has no branch on the data, which would be mispredicted half the time.
func (b *bucket) firstAfter(created int64) int {
	at, times := 0, b.created
	for n := len(times); n > 1; n -= n / 2 {
		at += n / 2 & -flag(times[at+n/2-1] <= created)
	}
	return at + flag(times[at] <= created)
}

func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}
