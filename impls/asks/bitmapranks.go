package asks

import (
	"cmp"
	"slices"
)

func (o *bitmap) activate(b *bucket) {
	b.active = true
	o.active[b.rank/64] |= 1 << (b.rank % 64)
}

func (o *bitmap) bucketFor(priority int32) *bucket {
	if at, found := o.rank(priority); found {
		return o.ranked[at]
	}
	return o.addBucket(priority)
}

func (o *bitmap) rank(priority int32) (int, bool) {
	return slices.BinarySearchFunc(o.ranked, priority, func(b *bucket, p int32) int { return cmp.Compare(p, b.priority) })
}

func (o *bitmap) addBucket(priority int32) *bucket {
	sweep := len(o.ranked) >= o.sweepAt
	if sweep {
		o.retireEmpty()
	}
	if len(o.retired) == 0 {
		o.retired = append(o.retired, &bucket{low: noWord})
	}
	last := len(o.retired) - 1
	added := o.retired[last]
	added.priority = priority
	at, _ := o.rank(priority)
	o.ranked, o.retired = slices.Insert(o.ranked, at, added), o.retired[:last]
	if sweep {
		at = 0
	}
	o.renumber(at)
	return added
}

// retireEmpty runs when the buckets have doubled, so a priority that comes and
// goes keeps its bucket, and those that never return do not pile up.
func (o *bitmap) retireEmpty() {
	o.ranked = slices.DeleteFunc(o.ranked, func(b *bucket) bool {
		if b.held == 0 {
			b.empty()
			o.retired = append(o.retired, b)
		}
		return b.held == 0
	})
	clear(o.recent[:])
	o.sweepAt = 2*len(o.ranked) + 8
}

// renumber brings the ranks from the given one on, and their bits, up to date.
func (o *bitmap) renumber(from int) {
	o.active = o.active[:from/64]
	for rank := from &^ 63; rank < len(o.ranked); rank++ {
		if rank%64 == 0 {
			o.active = append(o.active, 0)
		}
		b := o.ranked[rank]
		if b.rank, b.active = uint32(rank), false; b.pending > 0 {
			o.activate(b)
		}
	}
}
