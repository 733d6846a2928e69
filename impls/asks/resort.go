package asks

import "slices"

// resort keeps no order: every walk collects the pending asks and sorts them.
type resort struct {
	keyMap
	collected []*Ask
}

func newResort() Order { return new(resort) }

func (o *resort) Load(sorted []*Ask) { o.collected = slices.Grow(o.collected[:0], len(sorted)) }
func (*resort) Insert(*Ask)          {}
func (*resort) Delete(*Ask)          {}
func (*resort) Exhaust(*Ask)         {}
func (*resort) Revive([]*Ask)        {}

func (o *resort) Walk(visit func(*Ask) bool) {
	o.collected = o.collected[:0]
	for _, a := range o.byKey {
		if a.Wanted > 0 {
			o.collected = append(o.collected, a)
		}
	}
	slices.SortFunc(o.collected, compare)
	for _, a := range o.collected {
		if !visit(a) {
			return
		}
	}
}

func (o *resort) Top() int32 { return o.scanForTop() }
