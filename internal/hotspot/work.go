package hotspot

import (
	"fmt"
	"math"
	"slices"

	"github.com/benchrun/benchrun/internal/system/outline"
)

// work is how often one declaration is called, and how often its loops run, for one operation.
type work struct {
	declaration
	calls float64
	// loops are in the order of their lines.
	loops []loopCount
}

type loopCount struct {
	line  int
	text  string
	turns float64
}

// workOf sorts a side's counts by the keys of their declarations.
func workOf(s *subject) map[string]work {
	all := map[string]work{}
	for place, n := range s.Work {
		d, ok := s.tree.declarationAt(place.File, place.Line)
		if !ok {
			continue
		}
		w := all[d.key()]
		if w.declaration = d; place.Loop {
			w.loops = append(w.loops, loopCount{place.Line, s.tree.source(d.file).Text(place.Line), n})
			slices.SortFunc(w.loops, func(a, b loopCount) int { return a.line - b.line })
		} else if place == (outline.Place{File: d.file, Line: d.first}) {
			w.calls = n
		}
		all[d.key()] = w
	}
	return all
}

// moved reports whether two steady counts differ by enough to matter.
func moved(before, after float64) bool { return math.Abs(after-before) > 0.01*before }

// A loopChange is a loop that runs more or less often, and not only because its function is called so.
type loopChange struct {
	line          int
	before, after float64
}

// changedLoop returns the one whose count moved most in a direction, or of nested ones the outermost that moved so.
func changedLoop(base, head work, direction float64) (found loopChange, ok bool) {
	calls := 1.0
	if base.calls > 0 && head.calls > 0 {
		calls = head.calls / base.calls
	} else if base.name == "" || math.IsNaN(base.calls+head.calls) {
		return found, false
	}
	for i, l := range head.loops {
		c := loopChange{line: l.line, after: l.turns}
		if len(base.loops) == len(head.loops) {
			c.before = base.loops[i].turns
		} else if k := slices.IndexFunc(base.loops, func(old loopCount) bool { return old.text == l.text }); k >= 0 {
			c.before = base.loops[k].turns
		}
		grew := (c.after - c.before) * direction
		if grew > (found.after-found.before)*direction && moved(c.before, c.after) && moved(c.before*calls, c.after) &&
			(!ok || moved(found.before*c.after, found.after*c.before)) {
			found, ok = c, true
		}
	}
	return found, ok
}

func (c loopChange) String() string {
	if c.before == 0 {
		return fmt.Sprintf("the loop at line %d is new, and runs %.3g times an operation", c.line, c.after)
	}
	return fmt.Sprintf("the loop at line %d now runs %.3g times as often", c.line, c.after/c.before)
}
