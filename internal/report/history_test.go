package report

import (
	"strings"
	"testing"

	"github.com/benchrun/benchrun/internal/record"
)

func TestHistoryChartMarksTheStep(t *testing.T) {
	charts := newDocument(judge(historyRun(record.History)), "").charts()
	if len(charts) != 1 {
		t.Fatalf("%d charts, want 1", len(charts))
	}
	wantText(t, charts[0].inline(), "cross bad", ">+9.5%<")
}

func TestHistoryThatEndsLikeBaseHasNoDrift(t *testing.T) {
	run := historyRun(record.History)
	stop(run.Groups[0].Entries[4], record.Unchanged, "")
	got := written(t, "text", judge(run), Options{})
	wantText(t, got, "1 unaffected", "between 03a03a0 and 04a04a0: time -9.1%, better")
	if strings.Contains(got, "Total drift") {
		t.Errorf("a reverted loss is shown as drift:\n%s", got)
	}
}

func TestBisectListsWhatItDidNotFollowInOneTable(t *testing.T) {
	run := historyRun(record.Bisect)
	for _, name := range []string{"Other", "Another"} {
		add(run, name, cost{side: run.Revisions[0].Side, nanos: 100}, cost{side: "04a04a0", nanos: 100})
	}
	got := written(t, "text", judge(run), Options{})
	if wantText(t, got, "Between the ends", "Another"); strings.Contains(got, "Other against") {
		t.Errorf("a benchmark that was not followed has a table of its own:\n%s", got)
	}
}

func TestBisectSpeaksFromTheConfirmation(t *testing.T) {
	run := historyRun(record.Bisect)
	add(run, "Parse", cost{side: "01a01a0", nanos: 100}, cost{side: "03a03a0", nanos: 120})
	got := written(t, "text", judge(run), Options{})
	wantText(t, got, "Parse against 01a01a0, on fresh samples", "is worse: time +20%")
	if strings.Count(got, "is worse:") != 1 {
		t.Errorf("the search's own samples are given as a finding:\n%s", got)
	}
}
