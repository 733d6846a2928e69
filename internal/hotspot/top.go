package hotspot

import (
	"cmp"
	"slices"

	"github.com/benchrun/benchrun/internal/record"
)

const (
	mostHotspots = 5
	// leastShare is the smallest part of a side's cost that is worth naming.
	leastShare = 0.02
)

// hotspots lists a side's dearest lines, in time and in each unit of allocation.
func (s *subject) hotspots() (all []record.Hotspot) {
	for _, g := range gauges {
		if g.kind == record.Block || g.kind == record.Mutex || g.kind == record.Kept && s.retained == 0 || !g.reads(s) {
			continue
		}
		l := s.ledger(g.kind, g.column)
		// A line has a frame for each closure and instance that it is in.
		values := map[record.Hotspot]float64{}
		for _, a := range l.accounts {
			for f, value := range a.lines {
				c := s.tree.cause(a.declaration, f, f.line)
				values[record.Hotspot{Function: c.Function, File: c.File, Line: c.Line, Source: c.Source, Unit: g.unit}] += value
			}
		}
		var found []record.Hotspot
		for h, value := range values {
			if value > g.floor && value >= leastShare*l.total {
				if h.Value, h.Share = value, value/l.total; g.kind == record.Kept {
					h.Value = h.Share * s.retained
				}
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
