package resources

import (
	"cmp"
	"errors"
)

// fixedTable is the floor that YARN measured against: a struct of memory and
// cores. Both are always defined, so a new value is zero rather than nil.
type fixedTable struct{ values []memoryAndCores }

type memoryAndCores struct{ memory, cores int64 }

var errNotTwoTypes = errors.New("the fixed table holds exactly " + Memory + " then " + CPU + ": use another variant for other types")

func newFixed(*Registry) Table { return new(fixedTable) }

func (t *fixedTable) New() Ref {
	t.values = append(t.values, memoryAndCores{})
	return Ref(len(t.values) - 1)
}

func (t *fixedTable) Put(dst Ref, amounts []Amount) error {
	if len(amounts) != 2 || amounts[0].Name != Memory || amounts[1].Name != CPU {
		return errNotTwoTypes
	}
	t.values[dst] = memoryAndCores{amounts[0].Value, amounts[1].Value}
	return nil
}

func (t *fixedTable) Parse(dst Ref, quantities []Quantity) error {
	if len(quantities) != 2 || quantities[0].Name != Memory || quantities[1].Name != CPU {
		return errNotTwoTypes
	}
	memory, err := quantities[0].parse()
	if err != nil {
		return err
	}
	cores, err := quantities[1].parse()
	if err != nil {
		return err
	}
	t.values[dst] = memoryAndCores{memory.base(), cores.base()}
	return nil
}

func (t *fixedTable) Get(r Ref) []Amount {
	return []Amount{{Memory, t.values[r].memory}, {CPU, t.values[r].cores}}
}

func (t *fixedTable) AppendText(buf []byte, r Ref) []byte {
	buf = appendAmount(append(buf, '{'), Memory, t.values[r].memory)
	return closeText(appendAmount(buf, CPU, t.values[r].cores))
}

func (t *fixedTable) FitIn(room Ref, asks []Ref, fits []bool) {
	values, fits := t.values, fits[:len(asks)]
	memory, cores := max(values[room].memory, 0), max(values[room].cores, 0)
	for n, ask := range asks {
		v := values[ask]
		fits[n] = bit(v.memory > memory)|bit(v.cores > cores) == 0
	}
}

// bit lets conditions be combined without a branch to mispredict.
func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

func (t *fixedTable) FitInMaxUndef(room Ref, asks []Ref, fits []bool) { t.FitIn(room, asks, fits) }

func (t *fixedTable) Equal(ops []Op, equal []bool) {
	values, equal := t.values, equal[:len(ops)]
	for n, op := range ops {
		l, r := values[op.Left], values[op.Right]
		equal[n] = (l.memory^r.memory)|(l.cores^r.cores) == 0
	}
}

func (t *fixedTable) CompareShares(total Ref, ops []Op, order []int) {
	whole := t.values[total]
	for n, op := range ops {
		l, r := t.values[op.Left], t.values[op.Right]
		order[n] = comparePairs(share(l.memory, whole.memory), share(l.cores, whole.cores),
			share(r.memory, whole.memory), share(r.cores, whole.cores))
	}
}

// comparePairs orders two lists of two shares, larger share first.
func comparePairs(left1, left2, right1, right2 float64) int {
	left, right := max(left1, left2), max(right1, right2)
	if left == right {
		return cmp.Compare(min(left1, left2), min(right1, right2))
	}
	return 2*int(bit(left > right)) - 1
}

func (t *fixedTable) Add(ops []Op) {
	values := t.values
	for _, op := range ops {
		l, r := values[op.Left], values[op.Right]
		values[op.Dst] = memoryAndCores{addSaturating(l.memory, r.memory), addSaturating(l.cores, r.cores)}
	}
}

func (t *fixedTable) Sub(ops []Op) {
	values := t.values
	for _, op := range ops {
		l, r := values[op.Left], values[op.Right]
		values[op.Dst] = memoryAndCores{subSaturating(l.memory, r.memory), subSaturating(l.cores, r.cores)}
	}
}

func (t *fixedTable) Min(ops []Op) {
	values := t.values
	for _, op := range ops {
		l, r := values[op.Left], values[op.Right]
		values[op.Dst] = memoryAndCores{min(l.memory, r.memory), min(l.cores, r.cores)}
	}
}

func (t *fixedTable) SubExisting(ops []Op) { t.Sub(ops) }
