package asks

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// bitmap keeps a bucket for each priority, in which an ask stays in its slot
// and a bit says whether it is pending. Every ask knows its slot, so only
// an insertion out of time order has to search.
type bitmap struct {
	keyTable
	ranked  []*bucket // those with asks, highest priority first
	byID    []*bucket
	retired []*bucket
	moving  []*Ask // scratch for laying a bucket out
}

func newBitmap() Order { return new(bitmap) }

func (o *bitmap) rank(priority int32) (int, bool) {
	return slices.BinarySearchFunc(o.ranked, priority, func(b *bucket, p int32) int { return cmp.Compare(p, b.priority) })
}

func (o *bitmap) bucketFor(priority int32) *bucket {
	// Most queues have a handful of priorities. Counting has no branch to mispredict.
	if len(o.ranked) <= 8 {
		at := 0
		for _, b := range o.ranked {
			at += flag(b.priority > priority)
		}
		if at < len(o.ranked) && o.ranked[at].priority == priority {
			return o.ranked[at]
		}
	}
	at, found := o.rank(priority)
	if !found {
		if len(o.retired) == 0 {
			b := &bucket{id: int32(len(o.byID))}
			o.byID, o.retired = append(o.byID, b), append(o.retired, b)
		}
		last := len(o.retired) - 1
		o.ranked, o.retired = slices.Insert(o.ranked, at, o.retired[last]), o.retired[:last]
		o.ranked[at].priority = priority
	}
	return o.ranked[at]
}

func (o *bitmap) Load(sorted []*Ask) {
	for _, b := range slices.Backward(o.ranked) {
		o.retire(b)
	}
	o.ranked = o.ranked[:0]
	for len(sorted) > 0 {
		n := 1
		for n < len(sorted) && sorted[n].Priority == sorted[0].Priority {
			n++
		}
		o.bucketFor(sorted[0].Priority).fill(sorted[:n], packed)
		o.moving = slices.Grow(o.moving[:0], n)
		sorted = sorted[n:]
	}
}

func (o *bitmap) retire(b *bucket) {
	b.empty()
	o.retired = append(o.retired, b)
}

func (o *bitmap) Insert(a *Ask) {
	b := o.bucketFor(a.Priority)
	if len(b.asks) == cap(b.asks) {
		o.layOut(b, packed)
	}
	for !b.insert(a) {
		o.layOut(b, spaced)
	}
}

func (o *bitmap) layOut(b *bucket, stride int) {
	o.moving = o.moving[:0]
	for _, a := range b.asks {
		if a != nil {
			o.moving = append(o.moving, a)
		}
	}
	b.fill(o.moving, stride)
	clear(o.moving)
}

func (o *bitmap) Delete(a *Ask) {
	b := o.byID[a.group]
	b.asks[a.slot] = nil
	b.pending.remove(a.slot)
	if b.held--; b.held == 0 {
		at, _ := o.rank(b.priority)
		o.ranked = slices.Delete(o.ranked, at, at+1)
		o.retire(b)
	}
}

func (o *bitmap) Exhaust(a *Ask) { o.byID[a.group].pending.remove(a.slot) }

func (o *bitmap) Revive(asks []*Ask) {
	for _, a := range asks {
		o.byID[a.group].pending.add(a.slot)
	}
}

func (o *bitmap) Walk(visit func(*Ask) bool) {
	for _, b := range o.ranked {
		for i, left := 0, b.pending.size; left > 0; i++ {
			for summary := b.pending.summary[i]; summary != 0; summary &= summary - 1 {
				w := i*64 + bits.TrailingZeros64(summary)
				word, asks := b.pending.words[w], b.asks[w*64:]
				if word == math.MaxUint64 {
					if left, word = left-64, 0; !visitAll(asks[:64], visit) {
						return
					}
				}
				for ; word != 0; word &= word - 1 {
					if left--; !visit(asks[bits.TrailingZeros64(word)]) {
						return
					}
				}
			}
		}
	}
}

// visitAll is kept out of line, where a call to visit has few registers to save.
//
//go:noinline
func visitAll(asks []*Ask, visit func(*Ask) bool) bool {
	for _, a := range asks {
		if !visit(a) {
			return false
		}
	}
	return true
}

func (o *bitmap) Top() int32 {
	for _, b := range o.ranked {
		if b.pending.size > 0 {
			return b.priority
		}
	}
	return NoPriority
}
