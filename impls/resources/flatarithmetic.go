package resources

import "math/bits"

func (b *block) setSum(l, r *block) {
	b[0] = l[0] + r[0]
	b[1] = l[1] + r[1]
	b[2] = l[2] + r[2]
	b[3] = l[3] + r[3]
}

func (b *block) setDifference(l, r *block) {
	b[0] = l[0] - r[0]
	b[1] = l[1] - r[1]
	b[2] = l[2] - r[2]
	b[3] = l[3] - r[3]
}

func (b *block) setMin(l, r *block) {
	b[0] = min(l[0], r[0])
	b[1] = min(l[1], r[1])
	b[2] = min(l[2], r[2])
	b[3] = min(l[3], r[3])
}

// The operations below each have two loops. The inner one makes no call and so
// keeps its state in registers; it stops at an operation that needs more care.

func (t *flatTable) Add(ops []Op) {
	for ops = t.addTame(ops); len(ops) > 0; ops = t.addTame(ops[1:]) {
		t.exactly(ops[0], t.union(ops[0]), true, func(l, r int64, _ int) int64 { return addSaturating(l, r) })
	}
}

func (t *flatTable) addTame(ops []Op) (rest []Op) {
	values := t.values
	for n := range ops {
		op := &ops[n]
		d, l, r := &values[op.Dst], &values[op.Left], &values[op.Right]
		if l.bound|r.bound >= tame {
			return ops[n:]
		}
		touched := d.defined | l.defined | r.defined
		d.defined, d.bound, d.exists = l.defined|r.defined, l.bound+r.bound, true
		d.first.setSum(&l.first, &r.first)
		if touched >= 1<<4 {
			spill, d, l, r := t.spillOf(op)
			for m := occupied(touched); m != 0; m &= m - 1 {
				i := lowest(m)
				spill[d+i].setSum(&spill[l+i], &spill[r+i])
			}
		}
	}
	return nil
}

// spillOf returns the spilled blocks, and where those of each operand start.
func (t *flatTable) spillOf(op *Op) (spill []block, dst, left, right int) {
	return t.spill, int(op.Dst) * t.spilled, int(op.Left) * t.spilled, int(op.Right) * t.spilled
}

func (t *flatTable) union(op Op) uint64 {
	return t.values[op.Left].defined | t.values[op.Right].defined
}

func subAnyCell(l, r int64, _ int) int64 { return subSaturating(l, r) }

func (t *flatTable) Sub(ops []Op) {
	for ops = t.subTame(ops); len(ops) > 0; ops = t.subTame(ops[1:]) {
		t.exactly(ops[0], t.union(ops[0]), true, subAnyCell)
	}
}

func (t *flatTable) subTame(ops []Op) (rest []Op) {
	values := t.values
	for n := range ops {
		op := &ops[n]
		d, l, r := &values[op.Dst], &values[op.Left], &values[op.Right]
		if l.bound|r.bound >= tame {
			return ops[n:]
		}
		touched := d.defined | l.defined | r.defined
		d.defined, d.bound, d.exists = l.defined|r.defined, l.bound+r.bound, true
		d.first.setDifference(&l.first, &r.first)
		if touched >= 1<<4 {
			spill, d, l, r := t.spillOf(op)
			for m := occupied(touched); m != 0; m &= m - 1 {
				i := lowest(m)
				spill[d+i].setDifference(&spill[l+i], &spill[r+i])
			}
		}
	}
	return nil
}

// SubExisting is Sub wherever Left has all the types of Right.
func (t *flatTable) SubExisting(ops []Op) {
	for n, op := range ops {
		l, r := &t.values[op.Left], &t.values[op.Right]
		if !l.exists || r.defined&^l.defined != 0 || t.subTame(ops[n:n+1]) != nil {
			t.exactly(op, l.defined, l.exists, subAnyCell)
		}
	}
}

func (t *flatTable) Min(ops []Op) {
	for ops = t.minAlike(ops); len(ops) > 0; ops = t.minAlike(ops[1:]) {
		l, r := &t.values[ops[0].Left], &t.values[ops[0].Right]
		both := l.defined & r.defined
		t.exactly(ops[0], l.defined|r.defined, l.exists || r.exists,
			func(l, r int64, i int) int64 { return minCell(l, r, has(both, i)) })
	}
}

// minAlike handles operands that define the same types.
func (t *flatTable) minAlike(ops []Op) (rest []Op) {
	values := t.values
	for n := range ops {
		op := &ops[n]
		d, l, r := &values[op.Dst], &values[op.Left], &values[op.Right]
		if l.defined != r.defined {
			return ops[n:]
		}
		touched := d.defined | l.defined
		d.defined, d.bound, d.exists = l.defined, max(l.bound, r.bound), l.exists || r.exists
		d.first.setMin(&l.first, &r.first)
		if touched >= 1<<4 {
			spill, d, l, r := t.spillOf(op)
			for m := occupied(touched); m != 0; m &= m - 1 {
				i := lowest(m)
				spill[d+i].setMin(&spill[l+i], &spill[r+i])
			}
		}
	}
	return nil
}

// exactly computes the given types of a result one at a time. It also tightens
// the bound, which a long run of additions and subtractions only ever loosens.
func (t *flatTable) exactly(op Op, defined uint64, exists bool, combine func(left, right int64, i int) int64) {
	d := &t.values[op.Dst]
	var bound uint64
	for m := defined | d.defined; m != 0; m &= m - 1 {
		i, amount := bits.TrailingZeros64(m), int64(0)
		if has(defined, i) {
			amount = combine(*t.cell(op.Left, i), *t.cell(op.Right, i), i)
		}
		*t.cell(op.Dst, i), bound = amount, max(bound, magnitude(amount))
	}
	d.defined, d.bound, d.exists = defined, bound, exists
}
