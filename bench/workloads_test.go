package bench

import (
	"slices"
	"testing"
)

// checkRows runs the representative rows, which between them use every kind of
// state, and expects all variants to see the same things.
func checkRows[F any](t *testing.T, rows []row[F]) {
	for _, r := range rows {
		if !r.short {
			continue
		}
		var want []int
		for _, v := range r.variants {
			operation := r.workload(t, v.New, seeded(t))
			got := []int{operation(), operation(), operation()}
			if want == nil {
				want = got
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s: %s saw %v, but %s saw %v", r.name, v.Name, got, r.variants[0].Name, want)
			}
		}
	}
}

func TestVariantsGetTheSameWork(t *testing.T) {
	t.Run("Asks", func(t *testing.T) { checkRows(t, askRows()) })
	t.Run("Resources", func(t *testing.T) { checkRows(t, resourceRows()) })
	t.Run("Nodes", func(t *testing.T) { checkRows(t, nodeRows()) })
	t.Run("Headroom", func(t *testing.T) { checkRows(t, headroomRows()) })
	t.Run("Cycle", func(t *testing.T) { checkRows(t, cycleRows(new(int))) })
}

func checkAllocations[F any](t *testing.T, rows []row[F], variant string) {
	for _, r := range rows {
		if !r.short {
			continue
		}
		design, err := r.variants.Find(variant)
		must(t, err)
		operation := r.workload(t, design, seeded(t))
		// The average is rounded down, so a buffer that grows once does not count.
		if allocs := testing.AllocsPerRun(50, func() { operation() }); allocs != 0 {
			t.Errorf("%s: %s allocates %v times an operation", r.name, variant, allocs)
		}
	}
}

func TestOurDesignsDoNotAllocate(t *testing.T) {
	checkAllocations(t, askRows(), "bitmap")
	checkAllocations(t, resourceRows(), "flat")
	checkAllocations(t, nodeRows(), "dense")
	checkAllocations(t, headroomRows(), "watch")
}
