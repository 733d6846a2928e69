package compare

import (
	"slices"

	moremath "github.com/aclements/go-moremath/stats"

	"github.com/benchrun/benchrun/internal/metric"
)

// Summary is one side's time against the baseline over several benchmarks.
type Summary struct {
	Base, Head string
	// Ratio is the geometric mean of head/base.
	Ratio float64
	// Benchmarks is how many went into Ratio.
	Benchmarks int
}

// Summarize averages the time ratios of the tables that have any. A side that
// lacks one of those tables gets no summary, so all summaries cover one set.
// Added, removed, skipped, edited, failed and suspect rows never count, nor do
// those from different machines.
func Summarize(tables []*Table) []Summary {
	type sides struct{ base, head string }
	var order []sides
	ratios := map[sides][]float64{}
	compared := 0
	for _, t := range tables {
		counts := false
		for _, r := range t.Rows {
			if r.Unit != metric.Time || r.Interval == nil || !plottable(r.Ratio) || t.Group.Scope != "" || r.Suspect {
				continue
			}
			key := sides{r.Base, r.Head}
			if ratios[key] == nil {
				order = append(order, key)
			}
			ratios[key], counts = append(ratios[key], r.Ratio), true
		}
		if counts {
			compared++
		}
	}
	var summaries []Summary
	for _, key := range order {
		if len(ratios[key]) == compared {
			summaries = append(summaries, Summary{key.base, key.head, moremath.GeoMean(ratios[key]), compared})
		}
	}
	return summaries
}

// Winners returns the sides that share first place. There are none if the
// table is not ranked, or if first place may be for work that was optimised away.
func (t *Table) Winners() []Standing {
	var winners []Standing
	for _, s := range t.Standings {
		if s.Rank != 1 {
			break
		}
		if slices.ContainsFunc(t.Rows, func(r *Row) bool { return r.Entry == s.Entry && r.Suspect }) {
			return nil
		}
		winners = append(winners, s)
	}
	return winners
}

// GeoMean is the geometric mean of xs. It has none unless all are above zero.
func GeoMean(xs []float64) (float64, bool) {
	mean := moremath.GeoMean(xs)
	return mean, plottable(mean)
}

// UTest is benchstat's p-value for two sorted samples that are not empty.
func UTest(base, head []float64) float64 { return unpaired{base: base, head: head}.pValue() }
