package resources

import "math/bits"

// flatTable keeps values free of pointers, as fixed arrays that it computes on
// without a branch. The compiler makes a copy of the code for each width, and
// the table moves to a wider one when a type no longer fits.
type flatTable struct {
	flatRows
	registry *Registry
	width    int
	entering cells           // a value being built; all zero between calls
	guesses  [MaxTypes]uint8 // the index of the name last seen at each position
}

type cells = [MaxTypes]int64

// flatRows is the part of a flatTable that depends on the width.
type flatRows interface {
	Arithmetic
	New() Ref
	size() int
	// take moves a value in and zeroes from; give copies one out.
	take(dst Ref, from *cells, h flatHeader)
	give(r Ref) ([]int64, flatHeader)
}

type flatHeader struct {
	defined uint64
	// No amount is further from zero than bound, so one test rules out overflow
	// for a whole operation. It is 0 only for nil.
	bound uint64
}

// Amounts that are closer to zero than tame can be added and subtracted freely.
const tame = 1 << 62

func magnitude(amount int64) uint64 { return uint64(amount^amount>>63) + 1 }

type width interface {
	[2]int64 | [4]int64 | [8]int64 | [16]int64 | [32]int64 | [MaxTypes]int64
}

type flatValue[W width] struct {
	flatHeader
	cells W // zero where undefined
}

type rowsOf[W width] struct {
	values []flatValue[W]
	copied [3]cells
	// inverses are those of the amounts in inverted, the last total that shares were of.
	inverses [MaxTypes]float64
	inverted *W
	shares   shareLists
}

func newFlat(r *Registry) Table {
	return &flatTable{flatRows: new(rowsOf[[2]int64]), registry: r, width: 2}
}

func (t *flatTable) widen(types int) {
	doublings := bits.Len(uint(types-1)) - 2
	wider := []flatRows{
		new(rowsOf[[4]int64]), new(rowsOf[[8]int64]), new(rowsOf[[16]int64]), new(rowsOf[[32]int64]), new(rowsOf[cells]),
	}[doublings]
	var moving cells
	for r := range t.size() {
		amounts, h := t.give(Ref(r))
		copy(moving[:], amounts)
		wider.take(wider.New(), &moving, h)
	}
	t.flatRows, t.width = wider, 4<<doublings
}

func (t *rowsOf[W]) New() Ref {
	t.values = append(t.values, flatValue[W]{})
	return Ref(len(t.values) - 1)
}

func (t *rowsOf[W]) size() int { return len(t.values) }

func (t *rowsOf[W]) take(dst Ref, from *cells, h flatHeader) {
	v := &t.values[dst]
	v.flatHeader = h
	for i := range len(v.cells) {
		v.cells[i], from[i] = from[i], 0
	}
}

func (t *rowsOf[W]) give(r Ref) ([]int64, flatHeader) { return t.slice(0, r), t.values[r].flatHeader }

// slice copies a value's amounts into the given one of the scratch arrays.
func (t *rowsOf[W]) slice(scratch int, r Ref) []int64 {
	from, to := &t.values[r], &t.copied[scratch]
	for i := range len(from.cells) {
		to[i] = from.cells[i]
	}
	return to[:len(from.cells)]
}

// guess spares the hash where types come in the same order as last time.
func (t *flatTable) guess(names []string, position int, name string) (int, bool) {
	i := int(t.guesses[position&(MaxTypes-1)])
	return i, i < len(names) && names[i] == name
}

func (t *flatTable) lookUp(position int, name string) (int, error) {
	i, err := t.registry.indexOf(name)
	if err != nil {
		return 0, t.abandon(err)
	}
	if t.guesses[position&(MaxTypes-1)] = uint8(i); i >= t.width {
		t.widen(i + 1)
	}
	return i, nil
}

func (t *flatTable) abandon(err error) error {
	t.entering = cells{}
	return err
}

func (t *flatTable) enter(h flatHeader, i int, amount int64) flatHeader {
	i &= MaxTypes - 1
	t.entering[i] = amount
	return flatHeader{h.defined | 1<<i, max(h.bound, magnitude(amount))}
}

func (t *flatTable) Put(dst Ref, amounts []Amount) (err error) {
	names, h := t.registry.current.Load().names, flatHeader{bound: uint64(bit(amounts != nil))}
	for position, a := range amounts {
		i, ok := t.guess(names, position, a.Name)
		if !ok {
			if i, err = t.lookUp(position, a.Name); err != nil {
				return err
			}
		}
		h = t.enter(h, i, a.Value)
	}
	t.take(dst, &t.entering, h)
	return nil
}

func (t *flatTable) Parse(dst Ref, quantities []Quantity) error {
	names, h := t.registry.current.Load().names, flatHeader{bound: 1}
	for position, q := range quantities {
		r, err := q.parse()
		if err != nil {
			return t.abandon(err)
		}
		i, ok := t.guess(names, position, q.Name)
		if !ok {
			if i, err = t.lookUp(position, q.Name); err != nil {
				return err
			}
		}
		h = t.enter(h, i, r.base())
	}
	t.take(dst, &t.entering, h)
	return nil
}

func (t *flatTable) Get(r Ref) []Amount {
	if amounts, h := t.give(r); h.bound != 0 {
		return t.registry.amounts(amounts, h.defined)
	}
	return nil
}

func (t *flatTable) AppendText(buf []byte, r Ref) []byte {
	if amounts, h := t.give(r); h.bound != 0 {
		return t.registry.appendText(buf, amounts, h.defined)
	}
	return append(buf, nilText...)
}
