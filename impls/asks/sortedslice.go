package asks

import "slices"

// sortedSlice is what the slice designs share: asks stay in place when they are
// exhausted, and a walk skips them.
type sortedSlice struct {
	keyMap
	sorted []*Ask
}

func (o *sortedSlice) Load(sorted []*Ask)         { o.sorted = append(o.sorted[:0], sorted...) }
func (*sortedSlice) Exhaust(*Ask)                 {}
func (o *sortedSlice) Walk(visit func(*Ask) bool) { walkPending(o.sorted, visit) }
func (o *sortedSlice) Top() int32                 { return topOf(o.sorted) }

func (o *sortedSlice) insert(a *Ask) (at int) {
	at = len(o.sorted)
	if at > 0 && compare(a, o.sorted[at-1]) < 0 {
		at, _ = slices.BinarySearchFunc(o.sorted, a, compare)
	}
	o.sorted = slices.Insert(o.sorted, at, a)
	return at
}

func (o *sortedSlice) remove(a *Ask) (at int) {
	at, _ = slices.BinarySearchFunc(o.sorted, a, compare)
	o.sorted = slices.Delete(o.sorted, at, at+1)
	return at
}

func walkPending(sorted []*Ask, visit func(*Ask) bool) {
	for _, a := range sorted {
		if a.Wanted > 0 && !visit(a) {
			return
		}
	}
}

func topOf(sorted []*Ask) int32 {
	for _, a := range sorted {
		if a.Wanted > 0 {
			return a.Priority
		}
	}
	return NoPriority
}
