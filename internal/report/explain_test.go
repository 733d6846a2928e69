package report

import (
	"testing"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

func TestALossIsExplainedByWhatGotSlower(t *testing.T) {
	run := newRun(record.Compare, "base", "head")
	g := add(run, "Work", cost{side: "base", nanos: 100}, cost{side: "head", nanos: 120})
	g.Entries[1].Causes = []record.Cause{{Function: "m.replaced", Delta: -30, Unit: metric.Time}, {Function: "m.added", Delta: 25, Unit: metric.Time}}
	wantText(t, written(t, "text", judge(run), Options{}), "+20% · added +25 ns/op", "also · replaced -30 ns/op")
}
