package asks

// sortOnInsert is YUNIKORN-1783: binary search and shift. Allocating and
// deallocating leave the slice alone.
type sortOnInsert struct{ sortedSlice }

func newSortOnInsert() Order { return new(sortOnInsert) }

func (o *sortOnInsert) Insert(a *Ask) { o.insert(a) }
func (o *sortOnInsert) Delete(a *Ask) { o.remove(a) }
func (*sortOnInsert) Revive([]*Ask)   {}
