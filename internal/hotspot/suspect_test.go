package hotspot

import (
	"fmt"
	"strings"
	"testing"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

func TestCausesAddUpToTheRowsChange(t *testing.T) {
	edited := func(function string, line int, remarks ...record.Remark) Alteration {
		return Alteration{
			Function: function, File: "m.go", Line: line, Touched: true, Remarks: remarks,
			Assembly: func() (base, head []record.Line) { return nil, nil },
		}
	}
	for name, c := range map[string]struct {
		kind       record.ProfileKind
		base, head samples
		ran        []Alteration
		want       string
	}{
		"goroutines that wait at the same time": {
			kind: record.Mutex, base: samples{f3: {1e4, 1e6}}, head: samples{f3: {1e4, 1e6}, g7: {1e4, 1e7}}, want: "m.g +40 false",
		},
		"a small change in the one edited function": {
			kind: record.CPU, base: samples{f3: ticks(500), g7: ticks(500)}, head: samples{f3: ticks(540), g7: ticks(500)},
			ran: []Alteration{edited("m.g", 6)}, want: "m.g +40 true",
		},
		"the compiler tells two edited functions apart": {
			kind: record.CPU, base: samples{f3: ticks(900), g7: ticks(100)}, head: samples{f3: ticks(936), g7: ticks(104)},
			ran: []Alteration{edited("m.f", 2), edited("m.g", 6, record.Remark{Kind: record.Inlining, Text: "no longer inlines", Costly: true})}, want: "m.g +40 true",
		},
		"nothing is known": {kind: record.CPU, base: samples{f3: ticks(500), g7: ticks(500)}, head: samples{f3: ticks(520), g7: ticks(520)}},
	} {
		side := func(stacks samples, nanos float64) Side {
			root := writeTree(t, map[string]string{"m.go": script})
			return Side{Entry: &record.Entry{Side: fmt.Sprint(nanos)}, Root: root, Nanos: nanos, Captures: []record.Capture{scripted(t, c.kind, root, stacks)}}
		}
		base, head := side(c.base, 1000), side(c.head, 1040)
		head.Changed, head.Ran = []metric.Unit{metric.Time}, c.ran
		explain(t, base, head)
		var got []string
		for _, cause := range head.Entry.Causes {
			got = append(got, fmt.Sprintf("%s %+.0f %t", cause.Function, cause.Delta, cause.Estimated))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
