package resources

// mapUnitsTable is YARN's first multi-type design: a map from type name to a
// record with a unit, converted whenever two records meet.
type mapUnitsTable struct{ mapStore[record] }

func newMapUnits(*Registry) Table { return new(mapUnitsTable) }

func asWritten(r record) record { return r }

func recordExceeds(want, limit record) bool {
	w, l := common(want, limit)
	return w > max(l, 0)
}

func sameRecord(a, b record) bool {
	x, y := common(a, b)
	return x == y
}

func (t *mapUnitsTable) Put(dst Ref, amounts []Amount) error {
	t.put(dst, amounts, asWritten)
	return nil
}

func (t *mapUnitsTable) Parse(dst Ref, quantities []Quantity) error {
	return t.parse(dst, quantities, asWritten)
}

func (t *mapUnitsTable) FitIn(room Ref, asks []Ref, fits []bool) {
	t.fit(t.values[room], asks, fits, func(room, ask map[string]record) bool {
		for name, want := range ask {
			if recordExceeds(want, room[name]) {
				return true
			}
		}
		return false
	})
}

func (t *mapUnitsTable) FitInMaxUndef(room Ref, asks []Ref, fits []bool) {
	t.fit(t.values[room], asks, fits, func(room, ask map[string]record) bool {
		for name, want := range ask {
			if limit, ok := room[name]; ok && recordExceeds(want, limit) {
				return true
			}
		}
		return false
	})
}

func (t *mapUnitsTable) Equal(ops []Op, equal []bool) { t.equal(ops, equal, sameRecord) }
func (t *mapUnitsTable) Add(ops []Op)                 { t.union(ops, addRecords) }
func (t *mapUnitsTable) Sub(ops []Op)                 { t.union(ops, subRecords) }
func (t *mapUnitsTable) SubExisting(ops []Op)         { t.subExisting(ops, subRecords) }
func (t *mapUnitsTable) Min(ops []Op)                 { t.min(ops, smallerRecord) }
