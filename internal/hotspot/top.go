package hotspot

import (
	"cmp"
	"slices"

	"github.com/benchrun/benchrun/internal/record"
)

const (
	mostHotspots = 10
	// leastShare is the smallest part of a side's cost that is worth naming, and leastCallerShare that of a function's.
	leastShare, leastCallerShare = 0.02, 0.15
)

// hotspots lists a side's dearest lines, in time and in each unit of allocation.
func (s *subject) hotspots() (all []record.Hotspot) {
	for _, g := range gauges {
		if g.kind == record.Block || g.kind == record.Mutex || g.kind == record.Kept && s.retained == 0 || !g.reads(s) {
			continue
		}
		b := s.breakdown(g.kind, g.column)
		var found []record.Hotspot
		for _, function := range b.functions {
			// A line has a frame for each closure and instance that it is in.
			values := map[place]float64{}
			for f, value := range function.lines {
				values[s.tree.placeOf(f)] += value
			}
			for at, value := range values {
				if value <= g.floor || value < leastShare*b.total {
					continue
				}
				h := record.Hotspot{Function: at.function, File: at.file, Line: at.line, Source: at.source, Unit: g.unit, Value: value, Share: value / b.total}
				if g.kind == record.Kept {
					h.Value = h.Share * s.retained
				}
				h.Callers = b.callersOf(function, s.traces[g.kind], g.column)
				found = append(found, h)
			}
		}
		slices.SortFunc(found, func(a, b record.Hotspot) int {
			return cmp.Or(cmp.Compare(b.Value, a.Value), cmp.Compare(a.File, b.File), a.Line-b.Line)
		})
		all = append(all, found[:min(len(found), mostHotspots)]...)
	}
	return all
}

// place is a line of the user's.
type place struct {
	function, file, source string
	line                   int
}

func (t *tree) placeOf(f *frame) place {
	c := t.cause(t.declarationOf(f), f, f.line)
	return place{c.Function, c.File, c.Source, c.Line}
}

// callersOf says who calls a function, since a small one is dear only by being called often.
func (b *breakdown) callersOf(function *functionCost, t *trace, column int) (callers []record.Caller) {
	byFrame, total := map[*frame]float64{}, 0.0
	for _, st := range t.stacks {
		if st.owner == nil || b.owners[st.owner] != function {
			continue
		}
		total += st.values[column]
		above := st.frames[slices.Index(st.frames, st.owner)+1:]
		if i := slices.IndexFunc(above, func(f *frame) bool { return f.user && f.function != st.owner.function }); i >= 0 {
			byFrame[above[i]] += st.values[column]
		}
	}
	for f, value := range byFrame {
		if at := b.tree.placeOf(f); value > leastCallerShare*total {
			callers = append(callers, record.Caller{Function: at.function, File: at.file, Line: at.line, Share: value / total})
		}
	}
	slices.SortFunc(callers, func(a, b record.Caller) int { return cmp.Or(cmp.Compare(b.Share, a.Share), a.Line-b.Line) })
	return callers
}
