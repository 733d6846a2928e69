package resources

import (
	"maps"
	"slices"
	"strings"
)

// mapStore is what the two map designs share. C is what a name maps to, and
// its zero value is an amount of 0. Results reuse the destination's map.
type mapStore[C interface{ base() int64 }] struct {
	values []map[string]C
	spare  map[string]C // filled and then swapped in, so that an error changes nothing
	sorted []Amount
	shares shareLists
}

func (s *mapStore[C]) New() Ref {
	s.values = append(s.values, nil)
	return Ref(len(s.values) - 1)
}

func emptied[C any](m map[string]C) map[string]C {
	if m == nil {
		return map[string]C{}
	}
	clear(m)
	return m
}

func (s *mapStore[C]) put(dst Ref, amounts []Amount, cell func(record) C) {
	if amounts == nil {
		s.values[dst] = nil
		return
	}
	m := emptied(s.values[dst])
	for _, a := range amounts {
		m[a.Name] = cell(record{value: a.Value})
	}
	s.values[dst] = m
}

func (s *mapStore[C]) parse(dst Ref, quantities []Quantity, cell func(record) C) error {
	s.spare = emptied(s.spare)
	for _, q := range quantities {
		r, err := q.parse()
		if err != nil {
			return err
		}
		s.spare[q.Name] = cell(r)
	}
	s.values[dst], s.spare = s.spare, s.values[dst]
	return nil
}

func (s *mapStore[C]) byName(r Ref) []Amount {
	s.sorted = s.sorted[:0]
	for name, c := range s.values[r] {
		s.sorted = append(s.sorted, Amount{name, c.base()})
	}
	slices.SortFunc(s.sorted, func(a, b Amount) int { return strings.Compare(a.Name, b.Name) })
	return s.sorted
}

func (s *mapStore[C]) Get(r Ref) []Amount {
	if s.values[r] == nil {
		return nil
	}
	return append([]Amount{}, s.byName(r)...)
}

func (s *mapStore[C]) AppendText(buf []byte, r Ref) []byte {
	if s.values[r] == nil {
		return append(buf, nilText...)
	}
	buf = append(buf, '{')
	for _, a := range s.byName(r) {
		buf = appendAmount(buf, a.Name, a.Value)
	}
	return closeText(buf)
}

func (s *mapStore[C]) CompareShares(total Ref, ops []Op, order []int) {
	collect := func(shares []float64, r Ref) []float64 {
		for name, c := range s.values[r] {
			shares = append(shares, share(c.base(), s.values[total][name].base()))
		}
		return shares
	}
	for i, op := range ops {
		s.shares.left = collect(s.shares.left[:0], op.Left)
		s.shares.right = collect(s.shares.right[:0], op.Right)
		order[i] = s.shares.compare()
	}
}

// start makes Dst a non-nil copy of Left and returns it.
func (s *mapStore[C]) start(op Op) map[string]C {
	if op.Dst != op.Left || s.values[op.Dst] == nil {
		s.values[op.Dst] = emptied(s.values[op.Dst])
		maps.Copy(s.values[op.Dst], s.values[op.Left])
	}
	return s.values[op.Dst]
}

func (s *mapStore[C]) union(ops []Op, combine func(C, C) C) {
	for _, op := range ops {
		dst := s.start(op)
		for name, c := range s.values[op.Right] {
			dst[name] = combine(dst[name], c)
		}
	}
}

func (s *mapStore[C]) subExisting(ops []Op, sub func(C, C) C) {
	for _, op := range ops {
		left, right := s.values[op.Left], s.values[op.Right]
		if left == nil {
			s.values[op.Dst] = nil
			continue
		}
		if op.Dst != op.Left {
			s.values[op.Dst] = emptied(s.values[op.Dst])
		}
		for name, c := range left {
			s.values[op.Dst][name] = sub(c, right[name])
		}
	}
}

func (s *mapStore[C]) min(ops []Op, smaller func(C, C) C) {
	for _, op := range ops {
		if s.values[op.Left] == nil && s.values[op.Right] == nil {
			s.values[op.Dst] = nil
			continue
		}
		dst := s.start(op)
		for name, c := range s.values[op.Right] {
			if other, ok := dst[name]; ok {
				c = smaller(other, c)
			}
			dst[name] = c
		}
	}
}

// fit is small enough to be inlined, and exceeds along with it.
func (s *mapStore[C]) fit(room map[string]C, asks []Ref, fits []bool, exceeds func(room, ask map[string]C) bool) {
	for i, ask := range asks {
		fits[i] = !exceeds(room, s.values[ask])
	}
}

func (s *mapStore[C]) equal(ops []Op, equal []bool, same func(C, C) bool) {
	for i, op := range ops {
		left, right := s.values[op.Left], s.values[op.Right]
		equal[i] = (left == nil) == (right == nil) && sameCells(left, right, same)
	}
}

func sameCells[C any](left, right map[string]C, same func(C, C) bool) bool {
	shared := 0
	for name, c := range left {
		other, ok := right[name]
		if !same(c, other) {
			return false
		}
		if ok {
			shared++
		}
	}
	if shared < len(right) {
		for name, c := range right {
			if !same(left[name], c) {
				return false
			}
		}
	}
	return true
}
