package worker

import (
	"testing"
	"time"
)

func TestSidesHaveTheSameCompanyWhateverEachOneRead(t *testing.T) {
	sibling, target := Benchmark{Name: "BenchmarkA/first"}, &Leaf{Name: "BenchmarkA/second"}
	reading := func(wall time.Duration) *Catalog {
		c := &Catalog{}
		c.Add([]*Leaf{{Benchmark: sibling, First: Result{Wall: wall}}, target})
		return c
	}
	for other, want := range map[time.Duration]int{1500 * time.Microsecond: 1, 3 * time.Millisecond: 0} {
		peers := []*Catalog{reading(time.Millisecond), reading(other)}
		for i, c := range peers {
			if got := c.escort(sibling, target, QuickSiblings, peers); got != want {
				t.Errorf("where one side read %v, side %d runs its sibling %d times, want %d", other, i, got, want)
			}
		}
	}
}
