package measure

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/benchrun/benchrun/internal/measure/experiment"
	"github.com/benchrun/benchrun/internal/record"
)

// A class is the visits that one pass can make.
type class struct {
	kind experiment.Kind
	record.Regime
	// commands is set for whole programs, whose calibration is on the wall clock.
	commands bool
}

// needsMachine reports whether its visits are on the wall clock, or must meet no other process.
// Whatever else runs meets both sides of a shared core alike.
func (c class) needsMachine() bool {
	return c.Method == record.Turns || c.commands && c.kind == experiment.Calibration
}

// A candidate is what one suite offers of one class.
type candidate struct {
	class
	suite  *suite
	offers []offer
	// layout is the first that any offer wants, and lastLayout the furthest that any will before its next look.
	layout, lastLayout int
	// due is the least of the offers'.
	due time.Duration
}

type offer struct {
	*trial
	experiment.Offer
	// due orders offers: the time that the trial has had, less if it is urgent. So however a run ends, each has had its share.
	due time.Duration
}

// headStart is what each benchmark that runs the change has had before any check begins. Most are decided by then.
const headStart = usualCap / 2

// candidates lists what could be done, most deserving first.
func (s *schedule) candidates() (all []*candidate) {
	budgeted, remaining := !s.Deadline.IsZero(), time.Duration(math.MaxInt64)
	if budgeted {
		remaining = s.remaining()
	}
	for _, su := range s.suites {
		// Few suites change from one task to the next, and there may be thousands of trials.
		if limit := s.limit(su); su.offered.limit != limit || su.offered.dearest > remaining {
			su.offer(limit, remaining, budgeted)
		}
		all = append(all, su.offered.candidates...)
	}
	slices.SortStableFunc(all, func(a, b *candidate) int {
		// With time for all, what needs the machine goes last, so that no core waits for it.
		if !budgeted && a.needsMachine() != b.needsMachine() {
			return strings.Compare(string(a.Method), string(b.Method))
		}
		return cmp.Compare(a.due, b.due)
	})
	return all
}

// offering is what a suite's trials offered with that limit on layouts. It is cleared when any of them changes.
type offering struct {
	candidates []*candidate
	limit      int
	dearest    time.Duration
}

func (su *suite) offer(limit int, remaining time.Duration, budgeted bool) {
	su.offered = offering{limit: limit}
	byClass := map[class]*candidate{}
	// An audit's processes run the suite's benchmarks one after another, so it waits for all of them.
	waiting := !budgeted && slices.ContainsFunc(su.trials, func(t *trial) bool {
		return !t.Done() && !t.Calibrated() && t.Group.Method == record.Shared && !t.Checks()
	})
	for _, t := range su.trials {
		for _, kind := range experiment.Kinds {
			o, wanted := t.Offer(kind, limit)
			if !wanted || o.Cost > remaining || waiting && kind != experiment.Calibration {
				continue
			}
			key := class{kind, t.Group.Regime(), t.Commands()}
			if byClass[key] == nil {
				byClass[key] = &candidate{class: key, suite: su}
				su.offered.candidates = append(su.offered.candidates, byClass[key])
			}
			byClass[key].offers, su.offered.dearest = append(byClass[key].offers, offer{t, o, t.due(o)}), max(su.offered.dearest, o.Cost)
		}
	}
	for _, c := range su.offered.candidates {
		c.due = slices.MinFunc(c.offers, func(a, b offer) int { return cmp.Compare(a.due, b.due) }).due
		if budgeted {
			c.offers = slices.DeleteFunc(c.offers, func(o offer) bool { return o.due > 2*c.due+5*o.Short })
		}
		c.layout = slices.MinFunc(c.offers, func(a, b offer) int { return a.Layout - b.Layout }).Layout
		for _, o := range c.offers {
			c.lastLayout = max(c.lastLayout, o.LastLayout)
		}
	}
}

func (t *trial) due(o experiment.Offer) time.Duration {
	due := t.Spent + o.Cost/4
	if o.Needed > 0 {
		due = min(due, time.Duration(o.Needed)*(o.Cost+t.overrun)/2)
	}
	if t.Checks() {
		return headStart + due
	}
	return time.Duration(float64(due) / t.urgency)
}

// newPass picks a candidate's offers for its layout, up to a length that leaves other cores their part.
// It cuts between top-level benchmarks where it can, since a leaf may need what its siblings left.
func (s *schedule) newPass(c *candidate) *pass {
	p := &pass{Engine: s.Engine, class: c.class, layout: c.layout}
	var cost time.Duration
	for _, o := range c.offers {
		if o.Layout != c.layout {
			continue
		}
		if len(p.offers) > 0 {
			sibling := o.job.Sides[0].Leaf.TopPlace == p.offers[len(p.offers)-1].job.Sides[0].Leaf.TopPlace
			if longest := max(s.longestPass, time.Second); cost+o.Cost > longest && (!sibling || cost > 3*longest && len(p.offers) >= 8) {
				break
			}
		}
		p.offers, cost = append(p.offers, o), cost+o.Cost
	}
	return p
}
