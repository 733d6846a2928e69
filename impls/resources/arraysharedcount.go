package resources

// sharedCountTable is arrayTable before the first item of YARN-7136: the hot
// loops read the number of types from a shared atomic on every turn.
type sharedCountTable struct{ arrayTable }

func newArraySharedCount(r *Registry) Table {
	return &sharedCountTable{arrayTable{arrayStore[int64]{registry: r}}}
}

// more also tests the operand's length, because the count may outgrow it.
func more(r *Registry, i int, cells []int64) bool {
	return int64(i) < r.count.Load() && i < len(cells)
}

func (t *sharedCountTable) FitIn(room Ref, asks []Ref, fits []bool) {
	t.fit(t.values[room].cells, ^uint64(0), asks, fits)
}

func (t *sharedCountTable) FitInMaxUndef(room Ref, asks []Ref, fits []bool) {
	t.fit(t.values[room].cells, t.values[room].defined, asks, fits)
}

func (t *sharedCountTable) fit(room []int64, limited uint64, asks []Ref, fits []bool) {
	types := t.registry
	for n, ask := range asks {
		fit, wants := true, t.values[ask].cells[:len(room)]
		for i := 0; more(types, i, room); i++ {
			if wants[i] > room[i] && wants[i] > 0 && has(limited, i) {
				fit = false
				break
			}
		}
		fits[n] = fit
	}
}

func (t *sharedCountTable) Equal(ops []Op, equal []bool) {
	types := t.registry
	for n, op := range ops {
		left, right := &t.values[op.Left], &t.values[op.Right]
		same, l, r := left.exists == right.exists, left.cells, right.cells[:len(left.cells)]
		for i := 0; more(types, i, l); i++ {
			if l[i] != r[i] {
				same = false
				break
			}
		}
		equal[n] = same
	}
}

func (t *sharedCountTable) Add(ops []Op) {
	types := t.registry
	for _, op := range ops {
		dst, left, right := t.operands(op)
		d, l, r := aligned(dst, left, right)
		for i := 0; more(types, i, d); i++ {
			d[i] = addSaturating(l[i], r[i])
		}
		dst.markSum(left, right)
	}
}

func (t *sharedCountTable) Sub(ops []Op) {
	types := t.registry
	for _, op := range ops {
		dst, left, right := t.operands(op)
		d, l, r := aligned(dst, left, right)
		for i := 0; more(types, i, d); i++ {
			d[i] = subSaturating(l[i], r[i])
		}
		dst.markSum(left, right)
	}
}

func (t *sharedCountTable) SubExisting(ops []Op) {
	types := t.registry
	for _, op := range ops {
		dst, left, right := t.operands(op)
		d, l, r := aligned(dst, left, right)
		for i := 0; more(types, i, d); i++ {
			d[i] = subCell(l[i], r[i], has(left.defined, i))
		}
		dst.markExisting(left)
	}
}

func (t *sharedCountTable) Min(ops []Op) {
	types := t.registry
	for _, op := range ops {
		dst, left, right := t.operands(op)
		d, l, r := aligned(dst, left, right)
		both := left.defined & right.defined
		for i := 0; more(types, i, d); i++ {
			d[i] = minCell(l[i], r[i], has(both, i))
		}
		dst.markMin(left, right)
	}
}
