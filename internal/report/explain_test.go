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

func TestHotspotsNameSeveralFunctionsAndWhoCallsThem(t *testing.T) {
	run := newRun(record.Ranking, "head")
	hot := func(function string, line int, share float64, callers ...record.Caller) record.Hotspot {
		return record.Hotspot{Function: "m." + function, File: "m.go", Line: line, Unit: metric.Time, Value: 100 * share, Share: share, Callers: callers}
	}
	scan := record.Caller{Function: "m.scan", File: "m.go", Line: 30, Share: 0.7}
	add(run, "Work", cost{nanos: 100}).Entries[0].Hotspots = []record.Hotspot{
		hot("get", 2, 0.2, scan), hot("get", 3, 0.2, scan), hot("get", 4, 0.1, scan), hot("clone", 9, 0.1), hot("sort", 20, 0.05),
	}
	wantText(t, written(t, "text", judge(run), Options{}), "50% of time · get (m.go:2) 50.0 ns/op", "70% from scan (m.go:30)", "clone", "5% of time · sort")
}
