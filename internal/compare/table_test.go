package compare

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// side makes an entry of nine rounds. figure gives a round's amount in unit, for a sample of n operations.
func side(name string, unit metric.Unit, figure func(round, n int) float64) *record.Entry {
	e := &record.Entry{Side: name}
	for round := range 9 {
		n := 1000 + 100*round
		values := []record.Value{{Unit: unit, Amount: figure(round, n)}}
		if unit != metric.Time {
			values = append(values, record.Value{Unit: metric.Time, Amount: 1000})
		}
		e.Samples = append(e.Samples, record.Sample{Method: record.Shared, Round: round, Layout: round + 1, N: n, Values: values})
	}
	return e
}

func constant(amount float64) func(int, int) float64 { return func(int, int) float64 { return amount } }

// wobbling is amount, give or take a fraction, in a pattern that phase shifts.
func wobbling(amount, by float64, phase int) func(int, int) float64 {
	return func(round, _ int) float64 { return amount * (1 + by*float64((round+phase)%3-1)) }
}

func runOf(kind record.Kind, entries ...*record.Entry) *record.Run {
	return &record.Run{Kind: kind, Complete: true, Comparisons: 1, Groups: []*record.Group{{Name: "X", Method: record.Shared, Entries: entries}}}
}

func rowIn(t *testing.T, res *Result, unit metric.Unit) *Row {
	t.Helper()
	rows := res.Rows()
	if _, err := json.Marshal(rows); err != nil {
		t.Fatal(err)
	}
	return rows[slices.IndexFunc(rows, func(r *Row) bool { return r.Unit == unit })]
}

func TestVerdicts(t *testing.T) {
	once := func(bytes float64) func(int, int) float64 {
		return func(_, n int) float64 { return bytes / float64(n) }
	}
	for _, c := range []struct {
		name       string
		unit       metric.Unit
		base, head func(int, int) float64
		want       Verdict
		noRatio    bool
	}{
		{name: "equal", unit: metric.Time, base: constant(100), head: wobbling(100, 0.005, 0), want: Same},
		{name: "sure but small", unit: metric.Time, base: constant(100), head: wobbling(102, 0.001, 0), want: Same},
		{name: "slower", unit: metric.Time, base: constant(100), head: wobbling(105, 0.005, 0), want: Worse},
		{name: "faster", unit: metric.Time, base: constant(100), head: wobbling(90, 0.005, 0), want: Better},
		{name: "noisy", unit: metric.Time, base: constant(100), head: wobbling(105, 0.2, 0), want: Unclear},
		{name: "optimised away", unit: metric.Time, base: constant(100), head: wobbling(0.3, 0.01, 0), want: Unclear},
		{name: "a rate doubles", unit: "jobs/s", base: constant(50), head: constant(100), want: Better},
		{name: "no direction", unit: "widgets", base: constant(50), head: constant(100), want: ""},
		{name: "negative figures", unit: "drift/op", base: constant(-10), head: constant(-5), want: Worse, noRatio: true},
		{name: "from zero", unit: metric.Allocs, base: constant(0), head: constant(0.9), want: Worse, noRatio: true},
		{name: "to zero", unit: metric.Allocs, base: constant(2), head: constant(0), want: Better},
		{name: "zero and zero", unit: metric.Allocs, base: constant(0), head: constant(0), want: Same, noRatio: true},
		{name: "strays", unit: metric.Allocs, base: constant(0.001), head: constant(0.004), want: Same, noRatio: true},
		{name: "strays in short samples", unit: metric.Bytes, base: constant(0), head: func(round, n int) float64 { return float64(min(round, 1)*1500) / float64(n) }, want: Same, noRatio: true},
		{name: "a buffer made once", unit: metric.Bytes, base: constant(0), head: once(8192), want: Same, noRatio: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := rowIn(t, Judge(runOf(record.Gate, side("base", c.unit, c.base), side("head", c.unit, c.head))), c.unit)
			if r.Verdict != c.want || (r.Interval == nil) != c.noRatio {
				t.Errorf("got %q with interval %+v, want %q", r.Verdict, r.Interval, c.want)
			}
		})
	}
}

func TestAWideThresholdStillHasALowerEdge(t *testing.T) {
	run := runOf(record.Gate, side("base", "jobs/s", constant(160)), side("head", "jobs/s", constant(10)))
	run.Policy.Threshold = 2
	if r := rowIn(t, Judge(run), "jobs/s"); r.Verdict != Worse {
		t.Errorf("a sixteenth of the rate is %q", r.Verdict)
	}
}

func TestRanksComeFromDirectPairs(t *testing.T) {
	// The baseline is so noisy that, through it, no two of the others could be told apart.
	table := Judge(runOf(record.Ranking,
		side("base", metric.Time, wobbling(1000, 0.1, 0)),
		side("c", metric.Time, wobbling(104.4, 0.001, 0)),
		side("a", metric.Time, wobbling(100, 0.001, 1)),
		side("b", metric.Time, wobbling(102.2, 0.001, 2)),
		side("vague", metric.Time, wobbling(1050, 0.3, 1)),
	)).Tables[0]
	type place struct {
		side      string
		rank      int
		undecided bool
	}
	var got []place
	for _, s := range table.Standings {
		got = append(got, place{s.Entry.Side, s.Rank, s.Undecided})
	}
	// b ties with both a and c, but those two differ.
	want := []place{{"a", 1, false}, {"b", 1, false}, {"c", 3, false}, {"base", 4, false}, {"vague", 4, true}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
