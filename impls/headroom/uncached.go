package headroom

import "github.com/benchrun/benchrun/impls/resources"

// uncached computes an application's headroom at every visit and tests its
// asks one by one. Consecutive visits share what nothing has changed: the
// queue's room within a leaf, and the whole room within an application.
type uncached struct {
	ledger          *Ledger
	queueRoom, room resources.Ref
	last            *App
	lastClock       uint64
}

func newUncached(l *Ledger) Checker {
	return &uncached{ledger: l, queueRoom: l.table.New(), room: l.table.New()}
}

func (*uncached) Submitted(*App, resources.Ref) {}

func (c *uncached) Admits(app *App) bool { return c.ledger.firstFit(c.Room(app), app.amounts) >= 0 }

func (c *uncached) Room(app *App) resources.Ref {
	l := c.ledger
	unchanged := c.lastClock == l.clock
	if !unchanged || c.last.leaf != app.leaf {
		l.narrow(c.queueRoom, l.boundless, app.accounts[app.personal:])
	}
	if !unchanged || c.last != app {
		l.narrow(c.room, c.queueRoom, app.accounts[:app.personal])
	}
	c.last, c.lastClock = app, l.clock
	return c.room
}
