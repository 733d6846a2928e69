package headroom

import "github.com/benchrun/benchrun/impls/resources"

// A Ledger holds what every design needs (limits, usage and pending asks)
// around one Checker. It belongs to one goroutine, as its table does.
type Ledger struct {
	table     resources.Table
	calc      resources.Calc
	checker   Checker
	boundless resources.Ref
	apps      int
	clock     uint64 // advances at every change of a limit or of usage
	grown     uint64 // the clock when any room may last have grown
	limitsSet uint64 // the clock when a limit was last set or lifted
	ops       []resources.Op
	fits      [128]bool
}

// An App is one user's application in one leaf queue.
type App struct {
	id       int
	leaf     *Queue
	accounts []*account // the user's and the group's, then the queues'
	personal int        // how many of the accounts are the user's and the group's
	asks     []*Ask
	amounts  []resources.Ref // of asks, as a batch for the table
}

// An Ask is a pending request. Its amount must not change while it is pending.
type Ask struct {
	Amount resources.Ref

	app  *App
	slot int
}

// New returns a ledger with no queues, whose values live in table.
func New(design Constructor, table resources.Table) (*Ledger, error) {
	everything, err := boundless(table)
	if err != nil {
		return nil, err
	}
	l := &Ledger{table: table, calc: resources.Calc{Table: table}, boundless: everything, clock: 1}
	l.checker = design(l)
	return l, nil
}

// AddApp adds an application, and ties it to at most one of the user's groups.
func (l *Ledger) AddApp(leaf *Queue, user string, memberOf ...string) *App {
	app := &App{id: l.apps, leaf: leaf}
	l.apps++
	group, tied := leaf.groupFor(memberOf)
	for q := leaf; q != nil; q = q.parent {
		a := l.accountIn(q.users, user)
		a.limit = q.limitOf(user)
		app.accounts = append(app.accounts, a)
		if tied {
			app.accounts = append(app.accounts, l.accountIn(q.groups, group))
		}
	}
	app.personal = len(app.accounts)
	for q := leaf; q != nil; q = q.parent {
		app.accounts = append(app.accounts, q.own)
	}
	return app
}

// Submit makes an ask pending in app, and in no other.
func (l *Ledger) Submit(app *App, ask *Ask) {
	l.Withdraw(ask)
	ask.app, ask.slot = app, len(app.asks)
	app.asks, app.amounts = append(app.asks, ask), append(app.amounts, ask.Amount)
	l.checker.Submitted(app, ask.Amount)
}

// Withdraw ends an ask's wait, if it is pending.
func (l *Ledger) Withdraw(ask *Ask) {
	app := ask.app
	if app == nil {
		return
	}
	last := len(app.asks) - 1
	moved := app.asks[last]
	app.asks[ask.slot], app.amounts[ask.slot], moved.slot = moved, moved.Amount, ask.slot
	app.asks, app.amounts, ask.app = app.asks[:last], app.amounts[:last], nil
}

// Allocate charges an amount, which has nothing negative in it, to all the
// application's accounts. It checks no limit.
func (l *Ledger) Allocate(app *App, amount resources.Ref) { l.table.Add(l.charge(app, amount)) }

// Release takes back what Allocate charged.
func (l *Ledger) Release(app *App, amount resources.Ref) {
	l.table.Sub(l.charge(app, amount))
	l.grown = l.clock
	for _, a := range app.accounts {
		a.grown = a.changed
	}
}

func (l *Ledger) charge(app *App, amount resources.Ref) []resources.Op {
	l.clock++
	ops := l.ops[:0]
	for _, a := range app.accounts {
		if a.limit != unlimited {
			a.changed = l.clock
		}
		ops = append(ops, resources.Op{Dst: a.usage, Left: a.usage, Right: amount})
	}
	l.ops = ops
	return ops
}

// Admits reports whether any pending ask of the application fits its headroom.
func (l *Ledger) Admits(app *App) bool { return l.checker.Admits(app) }

// Room returns the application's headroom, nil if nothing limits it, for use
// with FitInMaxUndef. It is valid until the next call on the ledger.
func (l *Ledger) Room(app *App) resources.Ref { return l.checker.Room(app) }
