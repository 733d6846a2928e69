package resources

import (
	"math"
	"math/bits"
)

// setRoom prepares four amounts of room for any number of tame asks: each is
// between 0 and tame, and is tame where its bit in unlimited is set.
func (b *block) setRoom(room *block, unlimited uint64) {
	b[0] = min(max(room[0], int64(unlimited<<62&tame)), tame)
	b[1] = min(max(room[1], int64(unlimited<<61&tame)), tame)
	b[2] = min(max(room[2], int64(unlimited<<60&tame)), tame)
	b[3] = min(max(room[3], int64(unlimited<<59&tame)), tame)
}

// spare is negative if a tame ask exceeds the prepared room in any type.
func (b *block) spare(ask *block) int64 {
	return (b[0] - ask[0]) | (b[1] - ask[1]) | (b[2] - ask[2]) | (b[3] - ask[3])
}

func (t *flatTable) FitIn(room Ref, asks []Ref, fits []bool) { t.fit(room, 0, asks, fits) }

func (t *flatTable) FitInMaxUndef(room Ref, asks []Ref, fits []bool) {
	t.fit(room, ^t.values[room].defined, asks, fits)
}

func (t *flatTable) fit(room Ref, unlimited uint64, asks []Ref, fits []bool) {
	values, fits := t.values, fits[:len(asks)]
	var first block
	var bounds uint64
	first.setRoom(&values[room].first, unlimited)
	for n, ask := range asks {
		v := &values[ask]
		bounds |= v.bound
		fits[n] = first.spare(&v.first) >= 0
	}
	if t.spilled > 0 {
		t.fitSpilled(room, unlimited, asks, fits)
	}
	if bounds >= tame {
		for n, ask := range asks {
			fits[n] = t.fitExactly(room, unlimited, ask)
		}
	}
}

func (t *flatTable) fitSpilled(room Ref, unlimited uint64, asks []Ref, fits []bool) {
	blocks := t.blocks(room)
	for i := range blocks {
		unlimited >>= 4
		t.prepared[i].setRoom(&blocks[i], unlimited)
	}
	for n, ask := range asks {
		spare, blocks := int64(bit(fits[n]))-1, t.blocks(ask)
		for m := occupied(t.values[ask].defined); m != 0; m &= m - 1 {
			spare |= t.prepared[lowest(m)].spare(&blocks[lowest(m)])
		}
		fits[n] = spare >= 0
	}
}

func (t *flatTable) fitExactly(room Ref, unlimited uint64, ask Ref) bool {
	for m := t.values[ask].defined &^ unlimited; m != 0; m &= m - 1 {
		if i := bits.TrailingZeros64(m); *t.cell(ask, i) > max(*t.cell(room, i), 0) {
			return false
		}
	}
	return true
}

// unlike is zero if the blocks are equal.
func (b *block) unlike(other *block) int64 {
	return (b[0] ^ other[0]) | (b[1] ^ other[1]) | (b[2] ^ other[2]) | (b[3] ^ other[3])
}

func (t *flatTable) Equal(ops []Op, equal []bool) {
	values, equal := t.values, equal[:len(ops)]
	for n := range ops {
		op := &ops[n]
		l, r := &values[op.Left], &values[op.Right]
		unlike := l.first.unlike(&r.first) | int64(bit(l.exists != r.exists))
		if t.spilled > 0 {
			left, right := t.blocks(op.Left), t.blocks(op.Right)
			for i := range left {
				unlike |= left[i].unlike(&right[i])
			}
		}
		equal[n] = unlike == 0
	}
}

// dominant estimates the largest share in a block, or 0 if none is positive.
// It returns the float's bits, which order as positive floats do.
func (b *block) dominant(inverse *[4]float64) int64 {
	return max(0, shareBits(b[0], inverse[0]), shareBits(b[1], inverse[1]),
		shareBits(b[2], inverse[2]), shareBits(b[3], inverse[3]))
}

func shareBits(amount int64, inverse float64) int64 {
	return int64(math.Float64bits(float64(amount) * inverse))
}

// shareMargin, in units of the last place, is well above what multiplying by
// an inverse can differ from dividing.
const shareMargin = 64

// CompareShares sorts nothing unless the dominant shares are too close to call.
func (t *flatTable) CompareShares(total Ref, ops []Op, order []int) {
	totals := t.gather(0, total)
	for i, amount := range totals {
		t.inverses[i/4][i&3] = share(1, amount)
	}
	for n, op := range ops {
		l, r := &t.values[op.Left], &t.values[op.Right]
		left, right := l.first.dominant(&t.inverses[0]), r.first.dominant(&t.inverses[0])
		for m := occupied(l.defined | r.defined); m != 0; m &= m - 1 {
			i := lowest(m)
			left = max(left, t.blocks(op.Left)[i].dominant(&t.inverses[i+1]))
			right = max(right, t.blocks(op.Right)[i].dominant(&t.inverses[i+1]))
		}
		switch lead := left - right; {
		case uint64(lead+shareMargin) > 2*shareMargin:
			order[n] = int(lead>>63 | 1)
		case l.defined == r.defined && t.sameAmounts(op):
			order[n] = 0
		default:
			order[n] = t.shares.compareCells(totals, t.gather(1, op.Left), t.gather(2, op.Right), l.defined, r.defined)
		}
	}
}

func (t *flatTable) sameAmounts(op Op) bool {
	var equal [1]bool
	t.Equal([]Op{op}, equal[:])
	return equal[0]
}
