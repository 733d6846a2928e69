package asks

import "slices"

// sortOnInsert is YUNIKORN-1783: binary search and shift. Allocating and
// deallocating leave the slice alone.
type sortOnInsert struct{ sortedSlice }

func newSortOnInsert() Order { return new(sortOnInsert) }

func (o *sortOnInsert) Insert(a *Ask) {
	at := len(o.sorted)
	if at > 0 && compare(a, o.sorted[at-1]) < 0 {
		at, _ = slices.BinarySearchFunc(o.sorted, a, compare)
	}
	o.sorted = slices.Insert(o.sorted, at, a)
}

func (o *sortOnInsert) Delete(a *Ask) {
	at, _ := slices.BinarySearchFunc(o.sorted, a, compare)
	o.sorted = slices.Delete(o.sorted, at, at+1)
}

func (*sortOnInsert) Revive([]*Ask) {}
