package asks

import "slices"

// shipped is the queue as YuniKorn has it since YUNIKORN-3084: sortOnInsert,
// but it searches the slice by key to remove an ask, and scans the whole map
// for the top priority.
type shipped struct{ sortOnInsert }

func newShipped() Order { return new(shipped) }

func (o *shipped) Delete(a *Ask) {
	at := slices.IndexFunc(o.sorted, func(b *Ask) bool { return b.Key == a.Key })
	o.sorted = slices.Delete(o.sorted, at, at+1)
}

func (o *shipped) Top() int32 { return o.scanForTop() }
