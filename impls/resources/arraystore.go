package resources

// A vector is one value of an array design: a cell for each type that its
// table has met, by registry index. An undefined cell is zero.
type vector[C any] struct {
	cells   []C
	defined uint64
	exists  bool // false for nil
}

// The three methods below set a result's header once its cells are computed.

func (v *vector[C]) markSum(left, right *vector[C]) {
	v.defined, v.exists = left.defined|right.defined, true
}

func (v *vector[C]) markMin(left, right *vector[C]) {
	v.defined, v.exists = left.defined|right.defined, left.exists || right.exists
}

func (v *vector[C]) markExisting(left *vector[C]) {
	v.defined, v.exists = left.defined, left.exists
}

// arrayStore is what the array designs share. All its vectors have one length,
// so a type that another table registers can never run a loop off the end.
type arrayStore[C any] struct {
	registry *Registry
	values   []vector[C]
	spare    vector[C] // filled and then swapped in, so that an error changes nothing
	shares   shareLists
}

func (s *arrayStore[C]) New() Ref {
	s.values = append(s.values, vector[C]{cells: make([]C, len(s.spare.cells))})
	return Ref(len(s.values) - 1)
}

func (s *arrayStore[C]) operands(op Op) (dst, left, right *vector[C]) {
	return &s.values[op.Dst], &s.values[op.Left], &s.values[op.Right]
}

// begin starts a value in the spare vector.
func (s *arrayStore[C]) begin(exists bool) {
	clear(s.spare.cells)
	s.spare.defined, s.spare.exists = 0, exists
}

func (s *arrayStore[C]) define(name string, cell C) error {
	i, err := s.registry.indexOf(name)
	if err != nil {
		return err
	}
	if missing := i + 1 - len(s.spare.cells); missing > 0 {
		tail := make([]C, missing)
		s.spare.cells = append(s.spare.cells, tail...)
		for r := range s.values {
			s.values[r].cells = append(s.values[r].cells, tail...)
		}
	}
	s.spare.cells[i] = cell
	s.spare.defined |= 1 << i
	return nil
}

func (s *arrayStore[C]) commit(dst Ref) { s.values[dst], s.spare = s.spare, s.values[dst] }
