package resources

// mapTable keeps a map from type name to amount for each value.
type mapTable struct{ mapStore[plain] }

// plain is an amount in its base unit.
type plain int64

func (p plain) base() int64 { return int64(p) }

func toPlain(r record) plain    { return plain(r.base()) }
func addPlain(a, b plain) plain { return plain(addSaturating(int64(a), int64(b))) }
func subPlain(a, b plain) plain { return plain(subSaturating(int64(a), int64(b))) }

func newMap(*Registry) Table { return new(mapTable) }

func (t *mapTable) Put(dst Ref, amounts []Amount) error {
	t.put(dst, amounts, toPlain)
	return nil
}

func (t *mapTable) Parse(dst Ref, quantities []Quantity) error {
	return t.parse(dst, quantities, toPlain)
}

func (t *mapTable) FitIn(room Ref, asks []Ref, fits []bool) {
	t.fit(t.values[room], asks, fits, func(room, ask map[string]plain) bool {
		for name, want := range ask {
			if want > max(room[name], 0) {
				return true
			}
		}
		return false
	})
}

func (t *mapTable) FitInMaxUndef(room Ref, asks []Ref, fits []bool) {
	t.fit(t.values[room], asks, fits, func(room, ask map[string]plain) bool {
		for name, want := range ask {
			if limit, ok := room[name]; ok && want > max(limit, 0) {
				return true
			}
		}
		return false
	})
}

func (t *mapTable) Equal(ops []Op, equal []bool) {
	t.equal(ops, equal, func(a, b plain) bool { return a == b })
}

func (t *mapTable) Add(ops []Op)         { t.union(ops, addPlain) }
func (t *mapTable) Sub(ops []Op)         { t.union(ops, subPlain) }
func (t *mapTable) SubExisting(ops []Op) { t.subExisting(ops, subPlain) }
func (t *mapTable) Min(ops []Op)         { t.min(ops, func(a, b plain) plain { return min(a, b) }) }
