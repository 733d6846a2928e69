package asks

import "slices"

// cursor is shipped with three small fixes. It reads the top priority from the
// slice, removes by binary search, and remembers how many asks at the front are
// exhausted, so that neither a walk nor Top passes over them again.
type cursor struct {
	sortedSlice
	first int // no ask before it is pending
}

func newCursor() Order { return new(cursor) }

func (o *cursor) Load(sorted []*Ask) {
	o.sortedSlice.Load(sorted)
	o.first = 0
}

func (o *cursor) Insert(a *Ask) { o.first = min(o.first, o.insert(a)) }

func (o *cursor) Delete(a *Ask) {
	if o.remove(a) < o.first {
		o.first--
	}
}

func (o *cursor) Revive(asks []*Ask) {
	for _, a := range asks {
		if o.first > 0 && compare(a, o.sorted[o.first-1]) <= 0 {
			o.first, _ = slices.BinarySearchFunc(o.sorted[:o.first], a, compare)
		}
	}
}

// rest starts at the first pending ask.
func (o *cursor) rest() []*Ask {
	for o.first < len(o.sorted) && o.sorted[o.first].Wanted == 0 {
		o.first++
	}
	return o.sorted[o.first:]
}

func (o *cursor) Walk(visit func(*Ask) bool) { walkPending(o.rest(), visit) }
func (o *cursor) Top() int32                 { return topOf(o.rest()) }
