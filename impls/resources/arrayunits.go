package resources

import "slices"

// arrayUnitsTable is YARN-6788: records in an array behind a shared name
// index, still converted whenever two of them meet.
type arrayUnitsTable struct {
	arrayStore[record]
	converted [3][MaxTypes]int64
}

func newArrayUnits(r *Registry) Table {
	return &arrayUnitsTable{arrayStore: arrayStore[record]{registry: r}}
}

func (t *arrayUnitsTable) Put(dst Ref, amounts []Amount) error {
	t.begin(amounts != nil)
	for _, a := range amounts {
		if err := t.define(a.Name, record{value: a.Value}); err != nil {
			return err
		}
	}
	t.commit(dst)
	return nil
}

func (t *arrayUnitsTable) Parse(dst Ref, quantities []Quantity) error {
	t.begin(true)
	for _, q := range quantities {
		r, err := q.parse()
		if err == nil {
			err = t.define(q.Name, r)
		}
		if err != nil {
			return err
		}
	}
	t.commit(dst)
	return nil
}

// inBase converts a value into the given one of the table's scratch arrays.
func (t *arrayUnitsTable) inBase(scratch int, r Ref) []int64 {
	records := t.values[r].cells
	cells := t.converted[scratch][:len(records)]
	for i, c := range records {
		cells[i] = c.base()
	}
	return cells
}

func (t *arrayUnitsTable) Get(r Ref) []Amount {
	if !t.values[r].exists {
		return nil
	}
	return t.registry.amounts(t.inBase(0, r), t.values[r].defined)
}

func (t *arrayUnitsTable) AppendText(buf []byte, r Ref) []byte {
	if !t.values[r].exists {
		return append(buf, nilText...)
	}
	return t.registry.appendText(buf, t.inBase(0, r), t.values[r].defined)
}

func (t *arrayUnitsTable) FitIn(room Ref, asks []Ref, fits []bool) {
	t.fit(t.values[room].cells, ^uint64(0), asks, fits)
}

func (t *arrayUnitsTable) FitInMaxUndef(room Ref, asks []Ref, fits []bool) {
	t.fit(t.values[room].cells, t.values[room].defined, asks, fits)
}

func (t *arrayUnitsTable) fit(room []record, limited uint64, asks []Ref, fits []bool) {
	for n, ask := range asks {
		fit := true
		for i, want := range t.values[ask].cells[:len(room)] {
			if recordExceeds(want, room[i]) && has(limited, i) {
				fit = false
				break
			}
		}
		fits[n] = fit
	}
}

func (t *arrayUnitsTable) Equal(ops []Op, equal []bool) {
	for n, op := range ops {
		left, right := &t.values[op.Left], &t.values[op.Right]
		equal[n] = left.exists == right.exists && slices.EqualFunc(left.cells, right.cells, sameRecord)
	}
}

func (t *arrayUnitsTable) CompareShares(total Ref, ops []Op, order []int) {
	totals := t.inBase(0, total)
	for n, op := range ops {
		order[n] = t.shares.compareCells(totals, t.inBase(1, op.Left), t.inBase(2, op.Right),
			t.values[op.Left].defined, t.values[op.Right].defined)
	}
}

func (t *arrayUnitsTable) Add(ops []Op) {
	for _, op := range ops {
		dst, left, right := t.operands(op)
		d, l, r := aligned(dst, left, right)
		for i := range d {
			d[i] = record{value: addSaturating(l[i].base(), r[i].base())}
		}
		dst.markSum(left, right)
	}
}

func (t *arrayUnitsTable) Sub(ops []Op) {
	for _, op := range ops {
		dst, left, right := t.operands(op)
		d, l, r := aligned(dst, left, right)
		for i := range d {
			d[i] = record{value: subSaturating(l[i].base(), r[i].base())}
		}
		dst.markSum(left, right)
	}
}

func (t *arrayUnitsTable) SubExisting(ops []Op) {
	for _, op := range ops {
		dst, left, right := t.operands(op)
		d, l, r := aligned(dst, left, right)
		for i := range d {
			d[i] = record{value: subCell(l[i].base(), r[i].base(), has(left.defined, i))}
		}
		dst.markExisting(left)
	}
}

func (t *arrayUnitsTable) Min(ops []Op) {
	for _, op := range ops {
		dst, left, right := t.operands(op)
		d, l, r := aligned(dst, left, right)
		both := left.defined & right.defined
		for i := range d {
			d[i] = record{value: minCell(l[i].base(), r[i].base(), has(both, i))}
		}
		dst.markMin(left, right)
	}
}
