package compare_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// timedRun is a run whose benchmarks take known times.
type timedRun struct{ record.Run }

// add takes the times of sides a, b and so on. A side with no time is absent.
func (r *timedRun) add(name string, nanos ...float64) *record.Group {
	g := &record.Group{Package: "m", Name: name, Method: record.Shared}
	for i, each := range nanos {
		e := &record.Entry{Side: string(rune('a' + i)), State: record.Absent}
		for round := 0; round < 12 && each > 0; round++ {
			e.State, e.Samples = "", append(e.Samples, record.Sample{Method: record.Shared, Round: round, N: 100, Values: []record.Value{{Unit: metric.Time, Amount: each}}})
		}
		g.Entries = append(g.Entries, e)
	}
	r.Groups = append(r.Groups, g)
	return g
}

func (r *timedRun) judge(kind record.Kind) *compare.Result {
	r.Kind, r.Complete = kind, true
	return compare.Judge(&r.Run)
}

var nearly = cmpopts.EquateApprox(1e-6, 1e-9)

func TestSweepFindsExponentsAndTheCrossover(t *testing.T) {
	for _, kind := range []record.Kind{record.Ranking, record.Compare} {
		var run timedRun
		for _, n := range []float64{1000, 10, 100000} {
			run.add(fmt.Sprintf("Q/n=%v/op=add", n), 2*n*n, 100*n)
		}
		sweeps := compare.Sweeps(run.judge(kind))
		want := []compare.Sweep{{
			Package: "m", Name: "Q/op=add", Key: "n",
			Curves:     []compare.Curve{{Side: "a", Exponent: 2}, {Side: "b", Exponent: 1}},
			Crossovers: []compare.Crossover{{Before: "a", After: "b", From: 10, To: 1000, At: compare.Point{Size: 50, Time: 5000}}},
		}}
		if diff := cmp.Diff(want, sweeps, nearly, cmpopts.IgnoreFields(compare.Curve{}, "Points")); diff != "" {
			t.Errorf("%s: %s", kind, diff)
		}
	}
}

func TestCrossoverNeedsAProvenWinnerOnBothSides(t *testing.T) {
	for name, c := range map[string]struct {
		times [][]float64
		want  string
	}{
		"ties that swap":           {[][]float64{{100, 101}, {101, 100}}, ""},
		"a tie, then a winner":     {[][]float64{{100, 101}, {200, 100}}, ""},
		"across a tie":             {[][]float64{{50, 100}, {100, 100}, {200, 100}, {400, 100}}, "a→b 1-3 "},
		"losers that swap":         {[][]float64{{10, 100, 200}, {10, 200, 100}}, ""},
		"the winner drops out":     {[][]float64{{100, 50}, {100, 0}}, ""},
		"there and back":           {[][]float64{{50, 100}, {200, 100}, {50, 100}}, "a→b 1-2 b→a 2-3 "},
		"work optimised away wins": {[][]float64{{50, 100}, {50, 0.3}}, ""},
	} {
		var run timedRun
		for i, times := range c.times {
			run.add(fmt.Sprint("Q/", i+1), times...)
		}
		got := ""
		for _, cross := range compare.Sweeps(run.judge(record.Ranking))[0].Crossovers {
			got += fmt.Sprintf("%s→%s %v-%v ", cross.Before, cross.After, cross.From, cross.To)
		}
		if got != c.want {
			t.Errorf("%s: crossovers %q, want %q", name, got, c.want)
		}
	}
}

func TestEachNumericKeyIsASweep(t *testing.T) {
	var run timedRun
	for _, name := range []string{"Q/n=1/k=1", "Q/n=2/k=1", "Q/n=2/k=8", "R/n=0", "R/n=1", "R/n=1.0", "S/n=inf", "S/n=NaN", "S/n=big", "S/n=1"} {
		run.add(name, 10)
	}
	var got []string
	for _, s := range compare.Sweeps(run.judge(record.Ranking)) {
		if got = append(got, s.Name+" by "+s.Key); math.Abs(s.Curves[0].Exponent) > 1e-9 {
			t.Errorf("a constant cost has exponent %v", s.Curves[0].Exponent)
		}
	}
	if diff := cmp.Diff([]string{"Q/k=1 by n", "Q/n=2 by k"}, got); diff != "" {
		t.Error(diff)
	}
}
