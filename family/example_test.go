package family_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/benchrun/benchrun/family"
)

// A Set's methods report whether they changed it.
type Set interface {
	Add(key int) bool
	Remove(key int) bool
}

type mapSet map[int]bool

func newMapSet() Set { return mapSet{} }

func (s mapSet) Add(key int) bool {
	had := s[key]
	s[key] = true
	return !had
}

func (s mapSet) Remove(key int) bool {
	had := s[key]
	delete(s, key)
	return had
}

type sortedSet struct{ keys []int }

func newSortedSet() Set { return new(sortedSet) }

func (s *sortedSet) Add(key int) bool {
	at, had := slices.BinarySearch(s.keys, key)
	if !had {
		s.keys = slices.Insert(s.keys, at, key)
	}
	return !had
}

func (s *sortedSet) Remove(key int) bool {
	at, had := slices.BinarySearch(s.keys, key)
	if had {
		s.keys = slices.Delete(s.keys, at, at+1)
	}
	return had
}

// wordSet is fast and wrong: keys that are 64 apart share a bit.
type wordSet struct{ bits uint64 }

func newWordSet() Set { return new(wordSet) }

func (s *wordSet) Add(key int) bool {
	before := s.bits
	s.bits |= 1 << (key % 64)
	return s.bits != before
}

func (s *wordSet) Remove(key int) bool {
	before := s.bits
	s.bits &^= 1 << (key % 64)
	return s.bits != before
}

type op struct {
	Add bool
	Key int
}

var sets = family.Family[func() Set]{
	Variants: family.List[func() Set]{{Name: "map", New: newMapSet}, {Name: "sorted", New: newSortedSet}},
	Workloads: []family.Workload[func() Set]{family.Sequence("keys=100", 10_000,
		func(rng *rand.Rand) op { return op{rng.IntN(2) == 0, rng.IntN(100)} },
		func(s Set, o op) bool {
			if o.Add {
				return s.Add(o.Key)
			}
			return s.Remove(o.Key)
		})},
}

func TestSets(t *testing.T)      { sets.Test(t) }
func BenchmarkSets(b *testing.B) { sets.Benchmark(b) }

// The test and the benchmark report a wrong variant as Check does.
func Example() {
	fmt.Println(sets.Check(newSortedSet))
	fmt.Println(sets.Check(newWordSet))
	// Output:
	// <nil>
	// disagrees with map in keys=100: answer: got true, want false (seed 1, shortened from 41 steps to 2)
	// 	{Add:true Key:88}
	// 	{Add:false Key:24}
}

// A rule states an answer that all the variants could get wrong together.
func ExampleRule() {
	ruled := sets
	ruled.Workloads = nil
	ruled.Rules = []family.Rule[func() Set]{{Name: "distant keys are distinct", Check: func(c *family.Checker, newSet func() Set) {
		s := newSet()
		s.Add(0)
		c.Equal("Add(1024)", s.Add(1024), true)
	}}}
	fmt.Println(ruled.Check(newWordSet))
	// Output: distant keys are distinct: Add(1024): got false, want true
}
