package asks

// sortedSlice is what the two slice designs share: asks stay in place when
// they are exhausted, and a walk skips them.
type sortedSlice struct {
	keyMap
	sorted []*Ask
}

func (o *sortedSlice) Load(sorted []*Ask) { o.sorted = append(o.sorted[:0], sorted...) }
func (*sortedSlice) Exhaust(*Ask)         {}

func (o *sortedSlice) Walk(visit func(*Ask) bool) {
	for _, a := range o.sorted {
		if a.Wanted > 0 && !visit(a) {
			return
		}
	}
}

func (o *sortedSlice) Top() int32 {
	for _, a := range o.sorted {
		if a.Wanted > 0 {
			return a.Priority
		}
	}
	return NoPriority
}
