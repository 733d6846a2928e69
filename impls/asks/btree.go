package asks

import "github.com/google/btree"

// bTree is the draft that YUNIKORN-1719 rejected: a B-tree of the pending asks.
// The draft cloned the tree for each walk, which a walk that ends at its first
// change does not need.
type bTree struct {
	keyMap
	pending *btree.BTreeG[*Ask]
}

const draftDegree = 7

func newBTree() Order {
	// The free list is long enough that refilling a drained tree reuses its nodes.
	nodes := btree.NewFreeListG[*Ask](512)
	return &bTree{pending: btree.NewWithFreeListG(draftDegree, func(a, b *Ask) bool { return compare(a, b) < 0 }, nodes)}
}

func (o *bTree) Load(sorted []*Ask) {
	o.pending.Clear(true)
	for _, a := range sorted {
		if a.Wanted > 0 {
			o.Insert(a)
		}
	}
}

func (o *bTree) Insert(a *Ask)  { o.pending.ReplaceOrInsert(a) }
func (o *bTree) Exhaust(a *Ask) { o.pending.Delete(a) }

func (o *bTree) Delete(a *Ask) {
	if a.Wanted > 0 {
		o.pending.Delete(a)
	}
}

func (o *bTree) Revive(asks []*Ask) {
	for _, a := range asks {
		o.Insert(a)
	}
}

func (o *bTree) Walk(visit func(*Ask) bool) { o.pending.Ascend(visit) }

func (o *bTree) Top() int32 {
	if first, ok := o.pending.Min(); ok {
		return first.Priority
	}
	return NoPriority
}
