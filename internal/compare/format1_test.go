package compare

import (
	"testing"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

func TestAHugeRatiosIntervalHoldsTheRatioInTurns(t *testing.T) {
	for _, c := range []struct {
		name          string
		shared, alone float64
		covered       bool
	}{
		{"crowded out of the caches", 1000, 500, true},
		{"turns that would undo the verdict", 1000, 1, false},
		{"a moderate ratio", 2, 1.7, false},
	} {
		base, head := side("base", metric.Time, constant(1)), side("head", metric.Time, wobbling(c.shared, 0.01, 0))
		for e, nanos := range map[*record.Entry]float64{base: 1, head: c.alone} {
			e.Samples = append(e.Samples, record.Sample{Method: record.Turns, Round: 9, N: 1, Values: []record.Value{{Unit: metric.Time, Amount: nanos}}})
		}
		if r := rowIn(t, Judge(runOf(record.Compare, base, head)), metric.Time); r.Verdict != Worse || (*r.Low < 1.001*c.alone) != c.covered {
			t.Errorf("%s: %s in [%.4g, %.4g]", c.name, r.Verdict, *r.Low, *r.High)
		}
	}
}
