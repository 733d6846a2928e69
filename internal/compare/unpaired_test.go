package compare

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/perf/benchmath"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

func judgeSaved(unit metric.Unit, comparisons int, base, head []float64) *Row {
	g := &record.Group{Method: record.Saved, Entries: []*record.Entry{{Side: "base"}, {Side: "head"}}}
	for side, values := range [][]float64{base, head} {
		for _, v := range values {
			g.Entries[side].Columns.Add(1, []record.Value{{Unit: unit, Amount: v}})
		}
	}
	return JudgeGroup(&record.Run{Kind: record.Diff, Comparisons: comparisons}, g).Rows[0]
}

func drawSorted(n int, draw func() float64) []float64 {
	xs := make([]float64, n)
	for i := range xs {
		xs[i] = draw()
	}
	slices.Sort(xs)
	return xs
}

func TestUnpairedRanksMatchTheListOfPairs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 200 {
		draw := func() float64 { return float64(1 + random.IntN(2+trial*trial)) }
		u := unpaired{base: drawSorted(1+random.IntN(8), draw), head: drawSorted(1+random.IntN(8), draw)}
		for _, s := range []scale{byRatio, byDifference} {
			var all []float64
			for _, b := range u.base {
				for _, h := range u.head {
					all = append(all, s.contrast(h, b))
				}
			}
			slices.Sort(all)
			for i, want := range all {
				if got := u.ranked(s, i+1); got != want {
					t.Fatalf("%v: contrast %d is %v, want %v", u, i+1, got, want)
				}
			}
		}
	}
}

func TestUnpairedErrorRates(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for name, noise := range map[string]func() float64{
		"normal":     func() float64 { return 100 * math.Exp(0.08*random.NormFloat64()) },
		"heavy tail": func() float64 { return 100 * (1 + 0.05*math.Pow(random.ExpFloat64(), 2)) },
	} {
		for _, n := range []int{5, 6, 10, 30} {
			const runs, comparisons = 300, 20
			alarms, misses := 0, 0
			for range runs * comparisons {
				r := judgeSaved(metric.Time, comparisons, drawSorted(n, noise), drawSorted(n, noise))
				if r.Verdict.Changed() {
					alarms++
				}
				if *r.Low > 1 || *r.High < 1 {
					misses++
				}
			}
			// The factors leave room for the luck of the seed.
			if alarms > 2*RunAlpha*runs || misses > 1.15*rowAlpha*runs*comparisons {
				t.Errorf("%s, %d samples: %d false alarms in %d runs, and %d intervals missed", name, n, alarms, runs, misses)
			}
		}
	}
}

func TestUnpairedVerdicts(t *testing.T) {
	around := func(level float64, n int) []float64 {
		i := 0.0
		return drawSorted(n, func() float64 { i++; return level * (1 + 0.01*i/float64(n)) })
	}
	repeat := func(v float64) []float64 { return slices.Repeat([]float64{v}, 6) }
	for _, c := range []struct {
		name       string
		unit       metric.Unit
		base, head []float64
		want       Verdict
		hasRatio   bool
	}{
		{"far apart, six samples in a large run", metric.Time, around(100, 6), around(150, 6), Worse, true},
		{"four samples", metric.Time, around(100, 4), around(150, 4), Unclear, true},
		{"thinned", metric.Time, around(100, 5000), around(95, 3000), Better, true},
		{"within the threshold", metric.Time, around(100, 10), around(101.5, 10), Same, true},
		{"none to none", metric.Allocs, repeat(0), repeat(0), Same, false},
		{"none to one", metric.Allocs, repeat(0), repeat(1), Worse, false},
		{"one to none", metric.Allocs, repeat(1), repeat(0), Better, true},
		{"none to a varying number", metric.Bytes, repeat(0), []float64{50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 900}, Worse, false},
		{"a stray", metric.Bytes, repeat(0), []float64{0, 0, 0, 0, 0, 1}, Same, false},
		{"below the floor", metric.Bytes, repeat(2), repeat(2.5), Same, false},
		{"negative", "drift/op", around(-100, 12), around(-50, 12), Worse, false},
	} {
		r := judgeSaved(c.unit, 50, c.base, c.head)
		if r.Verdict != c.want || (r.Interval != nil) != c.hasRatio {
			t.Errorf("%s: %s with interval %+v, want %s", c.name, r.Verdict, r.Interval, c.want)
		}
	}
}

func TestUnpairedSamplesNeededSuffice(t *testing.T) {
	for _, alpha := range []float64{0.05, 0.008, 1e-4, 1e-7} {
		if n := samplesNeeded(alpha); criticalDepth(n, n, alpha) == 0 || criticalDepth(n-1, n-1, alpha) != 0 {
			t.Errorf("%d is not the fewest samples that reach %g", n, alpha)
		}
	}
}

func TestUnpairedPValueIsBenchmaths(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for trial := range 300 {
		most, values := []int{4, 12, 70}[trial%3], []int{1, 2, 5, 40, 1e9}[trial%5]
		draw := func() float64 { return float64(random.IntN(values)) }
		u := unpaired{base: drawSorted(1+random.IntN(most), draw), head: drawSorted(1+random.IntN(most), draw)}
		want := benchmath.AssumeNothing.Compare(benchmath.NewSample(u.base, &benchmath.DefaultThresholds), benchmath.NewSample(u.head, &benchmath.DefaultThresholds)).P
		if got := u.pValue(); math.Abs(got-min(want, 1)) > 1e-9 {
			t.Errorf("%v: p is %v, want %v", u, got, want)
		}
	}
}
