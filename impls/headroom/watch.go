package headroom

import "github.com/benchrun/benchrun/impls/resources"

// watch remembers why an application is blocked. It finds one account that
// refuses all the asks by itself, and looks again only when that account's
// room grows, whatever happens to the others. When it does look, it tests the
// few smallest asks in place of them all.
type watch struct {
	Checker // computes rooms afresh
	ledger  *Ledger
	apps    []refusal
}

type refusal struct {
	// The refusal holds while *grown is at most at. Nil means none is known.
	grown   *uint64
	at      uint64
	blocker *account // the last account to refuse everything, if one did

	smallest smallestAsks
	scans    int // fruitless scans of all the asks to go before smallest is rebuilt
	lastFit  int // where an ask that fits was last found
}

// scansPerRebuild is about what rebuilding smallestAsks costs, in scans.
const scansPerRebuild = 16

func newWatch(l *Ledger) Checker { return &watch{Checker: newUncached(l), ledger: l} }

func (c *watch) state(app *App) *refusal {
	return stateOf(&c.apps, app, func() refusal { return refusal{} })
}

func (c *watch) Submitted(app *App, amount resources.Ref) {
	s := c.state(app)
	if s.smallest.complete {
		s.smallest.cover(c.ledger, amount)
	}
	if s.grown != nil && (s.blocker == nil || c.ledger.calc.FitInMaxUndef(c.left(s.blocker), amount)) {
		s.grown = nil
	}
}

func (c *watch) Admits(app *App) bool {
	if app.id < len(c.apps) {
		if s := &c.apps[app.id]; s.grown != nil && *s.grown <= s.at {
			return false
		}
	}
	return c.look(c.state(app), app)
}

func (c *watch) look(s *refusal, app *App) bool {
	s.grown, s.at = nil, c.ledger.clock
	if s.blocker != nil && !c.anyFits(s, app, c.left(s.blocker)) {
		s.grown = &s.blocker.grown
		return false
	}
	if c.anyFits(s, app, c.Room(app)) {
		return true
	}
	for _, a := range app.accounts {
		if a.limit != unlimited && !c.anyFits(s, app, c.left(a)) {
			s.grown, s.blocker = &a.grown, a
			return false
		}
	}
	// Different accounts refuse different asks, so any release may matter.
	s.grown, s.blocker = &c.ledger.grown, nil
	return false
}

// left returns one account's room, which all its applications share.
func (c *watch) left(a *account) resources.Ref {
	if a.limit == unlimited {
		return c.ledger.boundless
	}
	if a.leftAt <= a.changed {
		c.ledger.calc.SubExisting(a.left, a.limit, a.usage)
		a.leftAt = a.changed + 1
	}
	return a.left
}

func (c *watch) anyFits(s *refusal, app *App, room resources.Ref) bool {
	l := c.ledger
	if s.smallest.complete && l.firstFit(room, s.smallest.bounds) < 0 {
		return false
	}
	if s.lastFit < len(app.amounts) && l.calc.FitInMaxUndef(room, app.amounts[s.lastFit]) {
		return true
	}
	if at := l.firstFit(room, app.amounts); at >= 0 {
		s.lastFit = at
		return true
	}
	if s.scans--; s.scans < 0 {
		s.smallest.rebuild(l, app.amounts)
		s.scans = scansPerRebuild
	}
	return false
}

// smallestAsks is a few amounts such that, if it is complete, every pending ask
// is at least as large as one of them in every type. So where none of them
// fits, no ask does. A withdrawal leaves that true, only less tight.
type smallestAsks struct {
	bounds   []resources.Ref // copies; the spare capacity holds values to reuse
	complete bool
}

const mostBounds = 16

func (s *smallestAsks) rebuild(l *Ledger, amounts []resources.Ref) {
	if s.bounds == nil {
		s.bounds = make([]resources.Ref, mostBounds)
		for i := range s.bounds {
			s.bounds[i] = l.table.New()
		}
	}
	s.bounds, s.complete = s.bounds[:0], true
	for _, amount := range amounts {
		if s.cover(l, amount); !s.complete {
			return
		}
	}
}

// cover makes amount a bound unless it has one below it, and drops those above it.
func (s *smallestAsks) cover(l *Ledger, amount resources.Ref) {
	l.table.FitIn(amount, s.bounds, l.fits[:])
	for _, below := range l.fits[:len(s.bounds)] {
		if below {
			return
		}
	}
	for i := len(s.bounds) - 1; i >= 0; i-- {
		if last := len(s.bounds) - 1; l.calc.FitIn(s.bounds[i], amount) {
			s.bounds[i], s.bounds[last] = s.bounds[last], s.bounds[i]
			s.bounds = s.bounds[:last]
		}
	}
	n := len(s.bounds)
	if n == mostBounds {
		s.complete = false
		return
	}
	s.bounds = s.bounds[:n+1]
	l.calc.Copy(s.bounds[n], amount)
}
