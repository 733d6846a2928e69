package asks

import "slices"

// A bucket is the asks of one priority, in order, with holes where some left.
type bucket struct {
	pending      slotSet
	asks         []*Ask  // nil in a hole
	created      []int64 // ascending, holes included, so that it can be searched
	held         int
	id, priority int32
}

// How far apart fill puts the asks: spaced leaves room for latecomers.
const (
	packed = 1
	spaced = 2
)

func (b *bucket) empty() {
	b.pending.clearBelow(len(b.asks))
	clear(b.asks)
	b.asks, b.created, b.held = b.asks[:0], b.created[:0], 0
}

// fill replaces the contents. It leaves enough free slots at the end that the
// insertions which use them up pay for the next fill.
func (b *bucket) fill(sorted []*Ask, stride int) {
	b.empty()
	used := len(sorted) * stride
	if cap(b.asks) <= used+len(sorted)/2 {
		slots := (spaced+1)*len(sorted) + 64
		b.asks, b.created, b.pending = make([]*Ask, 0, slots), make([]int64, 0, slots), newSlotSet(slots)
	}
	b.asks, b.created, b.held = b.asks[:used], b.created[:used], len(sorted)
	for i, a := range sorted {
		b.place(a, i*stride)
		b.created[i*stride+stride-1] = a.Created
	}
}

func (b *bucket) place(a *Ask, slot int) {
	a.group, a.slot = b.id, int32(slot)
	b.asks[slot], b.created[slot] = a, a.Created
	if a.Wanted > 0 {
		b.pending.add(a.slot)
	}
}

// insert needs a free slot at the end. It fails if it would have to shift so
// many asks that spacing the bucket out is the better buy.
func (b *bucket) insert(a *Ask) bool {
	end := len(b.asks)
	at, hole := end, end
	if end > 0 && a.Created < b.created[end-1] {
		at = b.firstAfter(a.Created)
		if at > 0 && b.asks[at-1] == nil {
			at--
		}
		reach := min(end, at+32+end/64)
		if offset := slices.Index(b.asks[at:reach], nil); offset >= 0 {
			hole = at + offset
		} else if reach < end {
			return false
		}
	}
	if hole == end {
		b.asks, b.created = b.asks[:end+1], b.created[:end+1]
	}
	for ; hole > at; hole-- {
		b.pending.remove(int32(hole - 1))
		b.place(b.asks[hole-1], hole)
	}
	b.place(a, at)
	b.held++
	return true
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

// A slotSet is a two-level bitmap: a summary bit says that a word is not zero.
type slotSet struct {
	size           int
	words, summary []uint64
}

func newSlotSet(slots int) slotSet {
	return slotSet{words: make([]uint64, slots/64+1), summary: make([]uint64, slots/(64*64)+1)}
}

// add takes a slot that is not in the set.
func (s *slotSet) add(slot int32) {
	s.words[slot>>6] |= 1 << (slot & 63)
	s.summary[slot>>12] |= 1 << (slot >> 6 & 63)
	s.size++
}

func (s *slotSet) remove(slot int32) {
	word := &s.words[slot>>6]
	s.size -= int(*word >> (slot & 63) & 1)
	if *word &^= 1 << (slot & 63); *word == 0 {
		s.summary[slot>>12] &^= 1 << (slot >> 6 & 63)
	}
}

// clearBelow empties a set that has no slot at or beyond end.
func (s *slotSet) clearBelow(end int) {
	clear(s.words[:(end+63)/64])
	clear(s.summary)
	s.size = 0
}
