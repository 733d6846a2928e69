package resources

import "slices"

// arrayTable is YARN-7136's result: amounts converted once on entry, in arrays
// whose loops are bounded by the operands.
type arrayTable struct{ arrayStore[int64] }

func newArray(r *Registry) Table { return &arrayTable{arrayStore[int64]{registry: r}} }

func (t *arrayTable) Put(dst Ref, amounts []Amount) error {
	t.begin(amounts != nil)
	for _, a := range amounts {
		if err := t.define(a.Name, a.Value); err != nil {
			return err
		}
	}
	t.commit(dst)
	return nil
}

func (t *arrayTable) Parse(dst Ref, quantities []Quantity) error {
	t.begin(true)
	for _, q := range quantities {
		r, err := q.parse()
		if err == nil {
			err = t.define(q.Name, r.base())
		}
		if err != nil {
			return err
		}
	}
	t.commit(dst)
	return nil
}

func (t *arrayTable) Get(r Ref) []Amount {
	if v := &t.values[r]; v.exists {
		return t.registry.amounts(v.cells, v.defined)
	}
	return nil
}

func (t *arrayTable) AppendText(buf []byte, r Ref) []byte {
	if v := &t.values[r]; v.exists {
		return t.registry.appendText(buf, v.cells, v.defined)
	}
	return append(buf, nilText...)
}

func (t *arrayTable) FitIn(room Ref, asks []Ref, fits []bool) {
	t.fit(t.values[room].cells, ^uint64(0), asks, fits)
}

func (t *arrayTable) FitInMaxUndef(room Ref, asks []Ref, fits []bool) {
	t.fit(t.values[room].cells, t.values[room].defined, asks, fits)
}

// fit stays out of line: inlined with a constant mask, its loop compiles with a
// second jump on every turn.
//
//go:noinline
func (t *arrayTable) fit(room []int64, limited uint64, asks []Ref, fits []bool) {
	for n, ask := range asks {
		fits[n] = cellsFit(room, t.values[ask].cells, limited)
	}
}

func cellsFit(room, ask []int64, limited uint64) bool {
	for i, want := range ask[:len(room)] {
		if want > room[i] && want > 0 && has(limited, i) {
			return false
		}
	}
	return true
}

func (t *arrayTable) Equal(ops []Op, equal []bool) {
	for n, op := range ops {
		left, right := &t.values[op.Left], &t.values[op.Right]
		equal[n] = left.exists == right.exists && slices.Equal(left.cells, right.cells)
	}
}

func (t *arrayTable) CompareShares(total Ref, ops []Op, order []int) {
	for n, op := range ops {
		left, right := &t.values[op.Left], &t.values[op.Right]
		order[n] = t.shares.compareCells(t.values[total].cells, left.cells, right.cells, left.defined, right.defined)
	}
}

// aligned reslices once, so that the compiler drops a loop's bounds checks.
func aligned[C any](dst, left, right *vector[C]) (d, l, r []C) {
	d = dst.cells
	return d, left.cells[:len(d)], right.cells[:len(d)]
}

func (t *arrayTable) Add(ops []Op) {
	for _, op := range ops {
		dst, left, right := t.operands(op)
		d, l, r := aligned(dst, left, right)
		for i := range d {
			d[i] = addSaturating(l[i], r[i])
		}
		dst.markSum(left, right)
	}
}

func (t *arrayTable) Sub(ops []Op) {
	for _, op := range ops {
		dst, left, right := t.operands(op)
		d, l, r := aligned(dst, left, right)
		for i := range d {
			d[i] = subSaturating(l[i], r[i])
		}
		dst.markSum(left, right)
	}
}

func (t *arrayTable) SubExisting(ops []Op) {
	for _, op := range ops {
		dst, left, right := t.operands(op)
		d, l, r := aligned(dst, left, right)
		for i := range d {
			d[i] = subCell(l[i], r[i], has(left.defined, i))
		}
		dst.markExisting(left)
	}
}

func subCell(left, right int64, defined bool) int64 {
	if !defined {
		return 0
	}
	return subSaturating(left, right)
}

func (t *arrayTable) Min(ops []Op) {
	for _, op := range ops {
		dst, left, right := t.operands(op)
		d, l, r := aligned(dst, left, right)
		both := left.defined & right.defined
		for i := range d {
			d[i] = minCell(l[i], r[i], has(both, i))
		}
		dst.markMin(left, right)
	}
}

// minCell relies on an undefined cell being zero.
func minCell(left, right int64, bothDefined bool) int64 {
	if !bothDefined {
		return left | right
	}
	return min(left, right)
}
