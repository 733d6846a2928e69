package asks

import "slices"

// sortOnAdd is YUNIKORN-1719: adding, removing or deallocating rebuilds and
// sorts the slice, which also drops the exhausted asks. It rebuilds from the
// kept slice rather than the map, so the sort meets nearly sorted input.
type sortOnAdd struct{ sortedSlice }

func newSortOnAdd() Order { return new(sortOnAdd) }

func (o *sortOnAdd) Insert(a *Ask) { o.rebuild(nil, a) }
func (o *sortOnAdd) Delete(a *Ask) { o.rebuild(a) }

// Revive may find an ask still in the slice; the copies end up side by side.
func (o *sortOnAdd) Revive(asks []*Ask) {
	o.rebuild(nil, asks...)
	o.sorted = slices.Compact(o.sorted)
}

func (o *sortOnAdd) rebuild(removed *Ask, added ...*Ask) {
	o.sorted = slices.DeleteFunc(o.sorted, func(a *Ask) bool { return a.Wanted == 0 || a == removed })
	o.sorted = append(o.sorted, added...)
	slices.SortFunc(o.sorted, compare)
}
