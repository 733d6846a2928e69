package compare_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

func TestSummaryCoversOneSetOfBenchmarks(t *testing.T) {
	var run timedRun
	run.add("Both", 100, 200, 50)
	run.add("WithoutC", 100, 800, 0)
	run.add("Added", 0, 10, 10)
	run.add("Removed", 100, 0, 0)
	run.add("Suspect", 100, 0.3, 0.3)
	run.add("Edited", 100, 900, 900).Scope = record.Incomparable
	want := []compare.Summary{{Base: "a", Head: "b", Ratio: 4, Benchmarks: 2}}
	if diff := cmp.Diff(want, compare.Summarize(run.judge(record.Compare).Tables), nearly); diff != "" {
		t.Error(diff)
	}
}

func TestWinnersShareFirstPlaceAndAreNeverSuspect(t *testing.T) {
	var run timedRun
	run.add("Clear", 100, 50, 70)
	run.add("Tie", 100, 50, 50.1)
	run.add("Suspect", 100, 0.3, 70)
	run.add("Alone", 100)
	for i, table := range run.judge(record.Ranking).Tables {
		got := ""
		for _, s := range table.Winners() {
			got += s.Entry.Side
		}
		if want := []string{"b", "bc", "", ""}[i]; got != want {
			t.Errorf("%s: winners %q, want %q", table.Group.Name, got, want)
		}
	}
}
