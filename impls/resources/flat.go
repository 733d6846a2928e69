package resources

import "math/bits"

// flatTable keeps values free of pointers, in blocks of four amounts that it
// computes on without a branch. The first block is inline, and a presence mask
// says which of the others to touch. Each value carries a bound on its amounts,
// so one test rules out overflow for a whole operation.
type flatTable struct {
	registry *Registry
	values   []flatValue
	spill    []block // spilled blocks for each value
	spilled  int

	entering cells           // a value being built; all zero between calls
	guesses  [MaxTypes]uint8 // the index of the name last seen at each position
	prepared [MaxTypes / 4]block
	gathered [3]cells
	inverses [MaxTypes / 4][4]float64
	shares   shareLists
}

type (
	block [4]int64
	cells [MaxTypes]int64
)

// A flatValue fills one cache line. An undefined amount is zero.
type flatValue struct {
	first   block
	defined uint64
	bound   uint64 // no amount is further from zero
	exists  bool
	_       [15]byte
}

// Amounts that are closer to zero than tame can be added and subtracted freely.
const tame = 1 << 62

func newFlat(r *Registry) Table { return &flatTable{registry: r} }

func (t *flatTable) New() Ref {
	t.values = append(t.values, flatValue{})
	t.spill = append(t.spill, make([]block, t.spilled)...)
	return Ref(len(t.values) - 1)
}

// blocks returns a value's spilled blocks.
func (t *flatTable) blocks(r Ref) []block { return t.spill[int(r)*t.spilled:][:t.spilled] }

// occupied returns a set with one bit for each spilled block that has a
// defined type. Loops take them with lowest and then clear the lowest bit.
func occupied(defined uint64) uint64 {
	defined >>= 4
	defined |= defined >> 2
	return (defined | defined>>1) & 0x1111111111111111
}

func lowest(occupied uint64) int { return bits.TrailingZeros64(occupied) >> 2 & 15 }

func (t *flatTable) cell(r Ref, i int) *int64 {
	if i < 4 {
		return &t.values[r].first[i&3]
	}
	return &t.blocks(r)[i/4-1][i&3]
}

// gather copies a value into the given one of the table's scratch arrays.
func (t *flatTable) gather(scratch int, r Ref) []int64 {
	if t.spilled == 0 {
		return t.values[r].first[:]
	}
	all := t.gathered[scratch][:4+4*t.spilled]
	*(*block)(all) = t.values[r].first
	for i, b := range t.blocks(r) {
		*(*block)(all[4+4*i:]) = b
	}
	return all
}

func (t *flatTable) widen(spilled int) {
	spill := make([]block, len(t.values)*spilled)
	for r := range t.values {
		copy(spill[r*spilled:], t.blocks(Ref(r)))
	}
	t.spill, t.spilled = spill, spilled
}

func magnitude(amount int64) uint64 { return uint64(amount^amount>>63) + 1 }

// index spares the hash where types come in the same order as last time.
func (t *flatTable) index(names []string, position int, name string) (int, error) {
	guess := &t.guesses[position&(MaxTypes-1)]
	if i := int(*guess); i < len(names) && names[i] == name {
		return i, nil
	}
	i, err := t.registry.indexOf(name)
	*guess = uint8(i)
	return i, err
}

func (t *flatTable) Put(dst Ref, amounts []Amount) error {
	names := t.registry.current.Load().names
	var defined, bound uint64
	for position, a := range amounts {
		i, err := t.index(names, position, a.Name)
		if err != nil {
			t.entering = cells{}
			return err
		}
		t.entering[i], defined, bound = a.Value, defined|1<<(i&63), max(bound, magnitude(a.Value))
	}
	t.commit(dst, defined, bound, amounts != nil)
	return nil
}

func (t *flatTable) Parse(dst Ref, quantities []Quantity) error {
	names := t.registry.current.Load().names
	var defined, bound uint64
	for position, q := range quantities {
		r, err := q.parse()
		i := 0
		if err == nil {
			i, err = t.index(names, position, q.Name)
		}
		if err != nil {
			t.entering = cells{}
			return err
		}
		t.entering[i], defined, bound = r.base(), defined|1<<(i&63), max(bound, uint64(r.base()))
	}
	t.commit(dst, defined, bound, true)
	return nil
}

// moveFrom takes four amounts one by one, as they were stored: a wider load of
// fresh stores would stall.
func (b *block) moveFrom(from *block) {
	for i := range b {
		b[i], from[i] = from[i], 0
	}
}

func (t *flatTable) commit(dst Ref, defined, bound uint64, exists bool) {
	if spilled := (bits.Len64(defined) - 1) / 4; spilled > t.spilled {
		t.widen(spilled)
	}
	v := &t.values[dst]
	v.first.moveFrom((*block)(t.entering[:]))
	for m := occupied(defined | v.defined); m != 0; m &= m - 1 {
		t.blocks(dst)[lowest(m)].moveFrom((*block)(t.entering[4+4*lowest(m):]))
	}
	v.defined, v.bound, v.exists = defined, bound, exists
}

func (t *flatTable) Get(r Ref) []Amount {
	if !t.values[r].exists {
		return nil
	}
	return t.registry.amounts(t.gather(0, r), t.values[r].defined)
}

func (t *flatTable) AppendText(buf []byte, r Ref) []byte {
	if !t.values[r].exists {
		return append(buf, nilText...)
	}
	return t.registry.appendText(buf, t.gather(0, r), t.values[r].defined)
}
