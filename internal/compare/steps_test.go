package compare_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// These stand for the figure of a commit that has none.
const (
	didNotBuild = -1
	likeBase    = -2
)

// judgeCommits judges a history whose sides are named by position, base being 0.
// Each commit's rounds lie alternately wobble above and below its figure.
func judgeCommits(unit metric.Unit, wobble float64, figures ...float64) *compare.Table {
	g := &record.Group{Name: "B", Method: record.Turns}
	for i, figure := range figures {
		e := &record.Entry{Side: strconv.Itoa(i), State: map[float64]record.State{didNotBuild: record.Failed, likeBase: record.Unchanged}[figure]}
		for round := 0; round < 6 && e.State == ""; round++ {
			amount := figure * (1 + wobble*float64(min(i, 1)*(round%2*2-1)))
			e.Samples = append(e.Samples, record.Sample{Method: record.Turns, Round: round, N: 100, Values: []record.Value{{Unit: unit, Amount: amount}}})
		}
		g.Entries = append(g.Entries, e)
	}
	return compare.JudgeGroup(&record.Run{Kind: record.History, Comparisons: len(figures)}, g)
}

func TestStepsAreJumpsBetweenNeighbours(t *testing.T) {
	for name, c := range map[string]struct {
		table *compare.Table
		want  []string
	}{
		"up and down":       {judgeCommits(metric.Time, 0.002, 100, 100, 110, 110, 99), []string{"1 2 worse 1.10", "3 4 better 0.90"}},
		"first commit":      {judgeCommits(metric.Time, 0.002, 100, 120, 120), []string{"0 1 worse 1.20"}},
		"drift":             {judgeCommits(metric.Time, 0.002, 100, 102, 104, 106, 108), nil},
		"within the noise":  {judgeCommits(metric.Time, 0.1, 100, 100, 110), nil},
		"over a broken one": {judgeCommits(metric.Time, 0.002, 100, 100, didNotBuild, 110), []string{"1 3 worse 1.10"}},
		"after like base":   {judgeCommits(metric.Time, 0.002, 100, likeBase, 110), []string{"1 2 worse 1.10"}},
		"reverted":          {judgeCommits(metric.Time, 0.002, 100, 125, likeBase), []string{"0 1 worse 1.25", "1 2 better 0.80"}},
		"higher is better":  {judgeCommits("items/s", 0.002, 100, 100, 110), []string{"1 2 better 1.10"}},
		"no direction":      {judgeCommits("items", 0.002, 100, 100, 110), nil},
		"from zero":         {judgeCommits(metric.Allocs, 0, 0, 0, 2, 2, 3, 0), []string{"1 2 worse 0.00", "3 4 worse 1.50", "4 5 better 0.00"}},
	} {
		var got []string
		for _, s := range c.table.Steps() {
			got = append(got, fmt.Sprintf("%s %s %s %.2f", s.From, s.To.Side, s.Verdict, s.Ratio))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAVaguePointDoesNotHideAStep(t *testing.T) {
	table := judgeCommits(metric.Time, 0.002, 100, 100, 150, 150)
	table.Rows[1].Low = new(0.9)
	if steps := table.Steps(); len(steps) != 1 || steps[0].From != "1" || steps[0].To.Side != "3" {
		t.Errorf("got %+v, want one step from 1 to 3", steps)
	}
}

func TestPortionOfAChange(t *testing.T) {
	for name, c := range map[string]struct {
		table *compare.Table
		want  float64
	}{
		"a rise":    {judgeCommits(metric.Time, 0.002, 100, 200, 400), 0.5},
		"a fall":    {judgeCommits(metric.Time, 0.002, 400, 200, 100), 0.5},
		"none":      {judgeCommits(metric.Time, 0.002, 100, 100, 110), 0},
		"from zero": {judgeCommits(metric.Allocs, 0, 0, 1, 4), 0.25},
		"to zero":   {judgeCommits(metric.Allocs, 0, 4, 1, 0), 0.75},
	} {
		p, ok := c.table.Rows[0].PortionOf(c.table.Rows[1])
		if !ok || math.Abs(p.Mid-c.want) > 0.01 || p.Low > p.Mid || p.High < p.Mid || p.Straddles(c.want+0.1, 0) {
			t.Errorf("%s: got %+v, %v; want about %v", name, p, ok, c.want)
		}
	}
	noisy := judgeCommits(metric.Time, 0.1, 100, 100, 110).Rows
	if p, _ := noisy[0].PortionOf(noisy[1]); !p.Straddles(0.5, 0.5) {
		t.Errorf("noise as large as the change placed it: %+v", p)
	}
}
