package resources

import "math/bits"

// Each operation has two loops. The inner one makes no call, so its state stays
// in registers, and stops at an operation that needs more care. It takes eight
// amounts a turn, since the compiler does not unroll. Tests of the width are
// constants, so up to eight types compile to straight-line code.

func (t *rowsOf[W]) Add(ops []Op) {
	for ops = t.addTame(ops); len(ops) > 0; ops = t.addTame(ops[1:]) {
		t.exactly(ops[0], t.union(ops[0]), true, func(l, r int64, _ int) int64 { return addSaturating(l, r) })
	}
}

func (h *flatHeader) sum(other *flatHeader) flatHeader {
	return flatHeader{h.defined | other.defined, (h.bound + other.bound) | 1}
}

func (t *rowsOf[W]) addTame(ops []Op) (rest []Op) {
	values := t.values
	for n := range ops {
		op := &ops[n]
		d, l, r := &values[op.Dst], &values[op.Left], &values[op.Right]
		if l.bound|r.bound >= tame {
			return ops[n:]
		}
		d.flatHeader = l.sum(&r.flatHeader)
		for i := 0; ; i += 8 {
			d.cells[i], d.cells[i+1] = l.cells[i]+r.cells[i], l.cells[i+1]+r.cells[i+1]
			if len(d.cells) > 2 {
				d.cells[i+2], d.cells[i+3] = l.cells[i+2]+r.cells[i+2], l.cells[i+3]+r.cells[i+3]
			}
			if len(d.cells) > 4 {
				d.cells[i+4], d.cells[i+5] = l.cells[i+4]+r.cells[i+4], l.cells[i+5]+r.cells[i+5]
				d.cells[i+6], d.cells[i+7] = l.cells[i+6]+r.cells[i+6], l.cells[i+7]+r.cells[i+7]
			}
			if len(d.cells) <= 8 || i+8 >= len(d.cells) {
				break
			}
		}
	}
	return nil
}

func (t *rowsOf[W]) union(op Op) uint64 {
	return t.values[op.Left].defined | t.values[op.Right].defined
}

func subAnyCell(l, r int64, _ int) int64 { return subSaturating(l, r) }

func (t *rowsOf[W]) Sub(ops []Op) {
	for ops = t.subTame(ops); len(ops) > 0; ops = t.subTame(ops[1:]) {
		t.exactly(ops[0], t.union(ops[0]), true, subAnyCell)
	}
}

func (t *rowsOf[W]) subTame(ops []Op) (rest []Op) {
	values := t.values
	for n := range ops {
		op := &ops[n]
		d, l, r := &values[op.Dst], &values[op.Left], &values[op.Right]
		if l.bound|r.bound >= tame {
			return ops[n:]
		}
		d.flatHeader = l.sum(&r.flatHeader)
		for i := 0; ; i += 8 {
			d.cells[i], d.cells[i+1] = l.cells[i]-r.cells[i], l.cells[i+1]-r.cells[i+1]
			if len(d.cells) > 2 {
				d.cells[i+2], d.cells[i+3] = l.cells[i+2]-r.cells[i+2], l.cells[i+3]-r.cells[i+3]
			}
			if len(d.cells) > 4 {
				d.cells[i+4], d.cells[i+5] = l.cells[i+4]-r.cells[i+4], l.cells[i+5]-r.cells[i+5]
				d.cells[i+6], d.cells[i+7] = l.cells[i+6]-r.cells[i+6], l.cells[i+7]-r.cells[i+7]
			}
			if len(d.cells) <= 8 || i+8 >= len(d.cells) {
				break
			}
		}
	}
	return nil
}

// SubExisting is Sub wherever Left has all the types of Right.
func (t *rowsOf[W]) SubExisting(ops []Op) {
	for n, op := range ops {
		l, r := &t.values[op.Left], &t.values[op.Right]
		if l.bound == 0 || r.defined&^l.defined != 0 || t.subTame(ops[n:n+1]) != nil {
			t.exactly(op, l.defined, l.bound != 0, subAnyCell)
		}
	}
}

func (t *rowsOf[W]) Min(ops []Op) {
	values := t.values
	for n := range ops {
		op := &ops[n]
		d, l, r := &values[op.Dst], &values[op.Left], &values[op.Right]
		if union, both := l.defined|r.defined, l.defined&r.defined; union != both {
			// Every cell of d that may be set is written.
			for m := union | d.defined; m != 0; m &= m - 1 {
				i := bits.TrailingZeros64(m) & (len(d.cells) - 1)
				d.cells[i] = minCell(l.cells[i], r.cells[i], has(both, i))
			}
			d.flatHeader = flatHeader{union, max(l.bound, r.bound)}
			continue
		}
		d.flatHeader = flatHeader{l.defined, max(l.bound, r.bound)}
		for i := 0; ; i += 8 {
			d.cells[i], d.cells[i+1] = min(l.cells[i], r.cells[i]), min(l.cells[i+1], r.cells[i+1])
			if len(d.cells) > 2 {
				d.cells[i+2], d.cells[i+3] = min(l.cells[i+2], r.cells[i+2]), min(l.cells[i+3], r.cells[i+3])
			}
			if len(d.cells) > 4 {
				d.cells[i+4], d.cells[i+5] = min(l.cells[i+4], r.cells[i+4]), min(l.cells[i+5], r.cells[i+5])
				d.cells[i+6], d.cells[i+7] = min(l.cells[i+6], r.cells[i+6]), min(l.cells[i+7], r.cells[i+7])
			}
			if len(d.cells) <= 8 || i+8 >= len(d.cells) {
				break
			}
		}
	}
}

// exactly computes the given types of a result one at a time. It also tightens
// the bound, which a long run of additions and subtractions only ever loosens.
func (t *rowsOf[W]) exactly(op Op, defined uint64, exists bool, combine func(left, right int64, i int) int64) {
	d, l, r := &t.values[op.Dst], &t.values[op.Left], &t.values[op.Right]
	bound := uint64(bit(exists))
	for m := d.defined &^ defined; m != 0; m &= m - 1 {
		d.cells[bits.TrailingZeros64(m)] = 0
	}
	for m := defined; m != 0; m &= m - 1 {
		i := bits.TrailingZeros64(m)
		d.cells[i] = combine(l.cells[i], r.cells[i], i)
		bound = max(bound, magnitude(d.cells[i]))
	}
	d.flatHeader = flatHeader{defined, bound}
}
