package resources

import (
	"math"
	"math/bits"
)

func (t *rowsOf[W]) FitIn(room Ref, asks []Ref, fits []bool) { t.fit(room, 0, asks, fits) }

func (t *rowsOf[W]) FitInMaxUndef(room Ref, asks []Ref, fits []bool) {
	t.fit(room, ^t.values[room].defined, asks, fits)
}

// fit prepares the room once, with every amount between 0 and tame. A tame ask
// then fits unless subtracting it leaves some sign bit set.
func (t *rowsOf[W]) fit(room Ref, unlimited uint64, asks []Ref, fits []bool) {
	values, fits := t.values, fits[:len(asks)]
	var prepared W
	if len(prepared) > 8 && len(asks) < 4 {
		t.fitExactly(room, unlimited, asks, fits) // too few to pay for preparing
		return
	}
	for i, from := 0, &values[room]; i < len(prepared); i++ {
		prepared[i] = min(max(from.cells[i], int64(unlimited>>i&1)*tame), tame)
	}
	var bounds uint64
	for n, ask := range asks {
		v := &values[ask]
		bounds |= v.bound
		var spare int64
		if len(prepared) > 8 && bits.OnesCount64(v.defined) <= len(prepared)/4 {
			for m := v.defined; m != 0; m &= m - 1 {
				i := bits.TrailingZeros64(m) & (len(prepared) - 1)
				spare |= prepared[i] - v.cells[i]
			}
			fits[n] = spare >= 0
			continue
		}
		for i := 0; ; i += 8 {
			spare |= (prepared[i] - v.cells[i]) | (prepared[i+1] - v.cells[i+1])
			if len(prepared) > 2 {
				spare |= (prepared[i+2] - v.cells[i+2]) | (prepared[i+3] - v.cells[i+3])
			}
			if len(prepared) > 4 {
				spare |= (prepared[i+4] - v.cells[i+4]) | (prepared[i+5] - v.cells[i+5])
				spare |= (prepared[i+6] - v.cells[i+6]) | (prepared[i+7] - v.cells[i+7])
			}
			if len(prepared) <= 8 || i+8 >= len(prepared) {
				break
			}
		}
		fits[n] = spare >= 0
	}
	if bounds >= tame {
		t.fitExactly(room, unlimited, asks, fits)
	}
}

func (t *rowsOf[W]) fitExactly(room Ref, unlimited uint64, asks []Ref, fits []bool) {
	r := &t.values[room]
	for n, ask := range asks {
		v := &t.values[ask]
		untested := v.defined &^ unlimited
		for ; untested != 0; untested &= untested - 1 {
			if i := bits.TrailingZeros64(untested); v.cells[i] > max(r.cells[i], 0) {
				break
			}
		}
		fits[n] = untested == 0
	}
}

func (t *rowsOf[W]) Equal(ops []Op, equal []bool) {
	values, equal := t.values, equal[:len(ops)]
	for n := range ops {
		l, r := &values[ops[n].Left], &values[ops[n].Right]
		unlike := int64(bit(l.bound == 0) ^ bit(r.bound == 0))
		if i := 0; len(l.cells) > 8 {
			unlike |= int64(bit(l.cells != r.cells)) // the runtime has vector code for this
		} else {
			unlike |= (l.cells[i] ^ r.cells[i]) | (l.cells[i+1] ^ r.cells[i+1])
			if len(l.cells) > 2 {
				unlike |= (l.cells[i+2] ^ r.cells[i+2]) | (l.cells[i+3] ^ r.cells[i+3])
			}
			if len(l.cells) > 4 {
				unlike |= (l.cells[i+4] ^ r.cells[i+4]) | (l.cells[i+5] ^ r.cells[i+5])
				unlike |= (l.cells[i+6] ^ r.cells[i+6]) | (l.cells[i+7] ^ r.cells[i+7])
			}
		}
		equal[n] = unlike == 0
	}
}

// shareBits estimates a share. The bits of positive floats order as they do,
// and those of negative ones are negative.
func shareBits(amount int64, inverse float64) int64 {
	return int64(math.Float64bits(float64(amount) * inverse))
}

// shareMargin, in units of the last place, is well above what multiplying by
// an inverse can differ from dividing.
const shareMargin = 64

// CompareShares sorts nothing unless the dominant shares are too close to call.
func (t *rowsOf[W]) CompareShares(total Ref, ops []Op, order []int) {
	if whole := &t.values[total].cells; t.inverted == nil || *t.inverted != *whole {
		t.invert(whole)
	}
	for n := range ops {
		l, r := &t.values[ops[n].Left], &t.values[ops[n].Right]
		lead := t.lead(l, r)
		switch {
		case uint64(lead+shareMargin) > 2*shareMargin:
			order[n] = int(lead>>63 | 1)
		case l.defined == r.defined && l.cells == r.cells:
			order[n] = 0
		default:
			order[n] = t.shares.compareCells(t.slice(0, total), t.slice(1, ops[n].Left), t.slice(2, ops[n].Right), l.defined, r.defined)
		}
	}
}

func (t *rowsOf[W]) invert(total *W) {
	if t.inverted == nil {
		t.inverted = new(W)
	}
	*t.inverted = *total
	for i := range len(*total) {
		t.inverses[i] = share(1, (*total)[i])
	}
}

// lead is how far the largest positive share of l is above that of r.
func (t *rowsOf[W]) lead(l, r *flatValue[W]) int64 {
	var left, right int64
	for i := 0; i < len(l.cells); i += 2 {
		left = max(left, max(shareBits(l.cells[i], t.inverses[i]), shareBits(l.cells[i+1], t.inverses[i+1])))
		right = max(right, max(shareBits(r.cells[i], t.inverses[i]), shareBits(r.cells[i+1], t.inverses[i+1])))
	}
	return left - right
}
