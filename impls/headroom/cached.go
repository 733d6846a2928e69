package headroom

import "github.com/benchrun/benchrun/impls/resources"

// cached is the idea of YUNIKORN-2206: keep each application's headroom until
// one of its limited accounts changes, and do not test its asks again until
// that headroom is different or a new ask arrives.
type cached struct {
	ledger *Ledger
	fresh  Checker
	apps   []cachedRoom
}

type cachedRoom struct {
	room    resources.Ref
	validAt uint64 // the ledger's clock when room was last known to be right
	blocked bool
}

func newCached(l *Ledger) Checker { return &cached{ledger: l, fresh: newUncached(l)} }

func (c *cached) state(app *App) *cachedRoom {
	return stateOf(&c.apps, app, func() cachedRoom { return cachedRoom{room: c.ledger.table.New()} })
}

func (c *cached) Submitted(app *App, _ resources.Ref) { c.state(app).blocked = false }

func (c *cached) Admits(app *App) bool {
	s := c.state(app)
	if s.validAt != c.ledger.clock {
		c.refresh(s, app)
	}
	if !s.blocked {
		s.blocked = c.ledger.firstFit(s.room, app.amounts) < 0
	}
	return !s.blocked
}

func (c *cached) Room(app *App) resources.Ref {
	s := c.state(app)
	if s.validAt != c.ledger.clock {
		c.refresh(s, app)
	}
	return s.room
}

func (c *cached) refresh(s *cachedRoom, app *App) {
	l := c.ledger
	stale := s.validAt == 0
	for _, a := range app.accounts {
		stale = stale || a.changed > s.validAt
	}
	if stale {
		room := c.fresh.Room(app)
		// Equal takes an undefined type for zero, which is safe only while the
		// limits, and so the defined types, stay as they were.
		s.blocked = s.blocked && l.limitsSet <= s.validAt && l.calc.Equal(room, s.room)
		if !s.blocked {
			l.calc.Copy(s.room, room)
		}
	}
	s.validAt = l.clock
}
