package headroom

import (
	"maps"
	"slices"
	"testing"

	"github.com/benchrun/benchrun/family"
	"github.com/benchrun/benchrun/impls/resources"
)

type value map[string]int64

func (v value) amounts() (amounts []resources.Amount) {
	for _, name := range slices.Sorted(maps.Keys(v)) {
		amounts = append(amounts, resources.Amount{Name: name, Value: v[name]})
	}
	return amounts
}

// A fixture is a ledger with a root, a parent and two leaves, in that order.
type fixture struct {
	*family.Checker
	*Ledger
	queues [4]*Queue
}

const root, parent, leaf1, leaf2 = 0, 1, 2, 3

func newFixture(c *family.Checker, design Constructor, table resources.Constructor) *fixture {
	l, err := New(design, table(resources.NewRegistry()))
	c.Is("New", err, nil)
	top := l.AddQueue(nil)
	middle := l.AddQueue(top)
	return &fixture{c, l, [4]*Queue{top, middle, l.AddQueue(middle), l.AddQueue(middle)}}
}

func (f *fixture) put(v value) resources.Ref {
	r := f.table.New()
	f.Is("Put", f.table.Put(r, v.amounts()), nil)
	return r
}

func (f *fixture) max(queue int, v value) {
	f.Is("SetMax", f.SetMax(f.queues[queue], v.amounts()), nil)
}

func (f *fixture) userLimit(queue int, user string, v value) {
	f.Is("SetUserLimit", f.SetUserLimit(f.queues[queue], user, v.amounts()), nil)
}

func (f *fixture) groupLimit(queue int, group string, v value) {
	f.Is("SetGroupLimit", f.SetGroupLimit(f.queues[queue], group, v.amounts()), nil)
}

func (f *fixture) using(queue int, usage value, user string, groups ...string) *App {
	app := f.AddApp(f.queues[queue], user, groups...)
	f.Allocate(app, f.put(usage))
	return app
}

func (f *fixture) room(app *App, want value) {
	f.Equal("room", f.table.Get(f.Room(app)), want.amounts())
}

// admits submits one more ask, and checks the answer for all that are pending.
func (f *fixture) admits(app *App, amount value, want bool) *Ask {
	ask := &Ask{Amount: f.put(amount)}
	f.Submit(app, ask)
	f.Equal("Admits", f.Admits(app), want)
	return ask
}

func rule(text string, check func(*fixture)) family.Rule[Constructor] {
	return family.Rule[Constructor]{Name: text, Check: func(c *family.Checker, design Constructor) {
		for _, table := range resources.Variants {
			check(newFixture(c, design, table.New))
		}
	}}
}

var rules = []family.Rule[Constructor]{
	rule("without limits everything fits", func(f *fixture) {
		f.max(leaf1, value{"a": 0})
		app := f.using(leaf1, value{"a": 5}, "ann")
		f.room(app, nil)
		f.Equal("Admits with no asks", f.Admits(app), false)
		f.admits(app, value{"a": 1 << 60}, true)
	}),
	rule("usage includes descendants", func(f *fixture) {
		f.max(root, value{"a": 20, "b": 10})
		f.max(parent, value{"a": 20, "b": 8})
		f.using(leaf1, value{"a": 5, "b": 3}, "ann")
		f.room(f.using(leaf2, value{"a": 5, "b": 3}, "bob"), value{"a": 10, "b": 2})
		f.room(f.using(root, nil, "bob"), value{"a": 10, "b": 4})
	}),
	rule("each level limits its own types", func(f *fixture) {
		f.max(parent, value{"a": 20, "b": 10})
		f.max(leaf1, value{"a": 10, "c": 10})
		f.max(leaf2, value{"d": 10})
		first := f.using(leaf1, value{"a": 5, "b": 5, "c": 5}, "ann")
		f.room(f.using(leaf2, value{"c": 5, "d": 5}, "ann"), value{"a": 15, "b": 5, "d": 5})
		f.room(first, value{"a": 5, "b": 5, "c": 5})
	}),
	rule("a user's other queues count", func(f *fixture) {
		f.userLimit(parent, "ann", value{"a": 4})
		f.userLimit(leaf1, "ann", value{"a": 9})
		app := f.using(leaf1, nil, "ann")
		f.admits(app, value{"a": 4}, true)
		f.using(leaf2, value{"a": 4}, "ann")
		f.room(app, value{"a": 0})
		f.Equal("Admits", f.Admits(app), false)
	}),
	rule("a wildcard user limit applies to each user", func(f *fixture) {
		f.userLimit(leaf1, Wildcard, value{"a": 5})
		f.userLimit(leaf1, "cy", value{"a": 9})
		f.room(f.using(leaf1, value{"a": 1}, "ann"), value{"a": 4})
		f.room(f.using(leaf1, value{"a": 2}, "bob"), value{"a": 3})
		f.room(f.using(leaf1, value{"a": 2}, "cy"), value{"a": 7})
	}),
	rule("one group is chosen from the leaf upward", func(f *fixture) {
		f.groupLimit(parent, "ops", value{"a": 100})
		f.groupLimit(leaf1, Wildcard, value{"a": 10})
		f.groupLimit(leaf1, "dev", value{"a": 20})
		f.groupLimit(leaf1, "qa", value{"a": 30})
		f.room(f.using(leaf1, value{"a": 1}, "ann", "qa", "dev"), value{"a": 19})
		f.room(f.using(leaf1, value{"a": 1}, "bob", "ops"), value{"a": 9})
		f.room(f.using(leaf1, value{"a": 1}, "cy"), value{"a": 8})
		f.room(f.using(leaf2, value{"a": 1}, "bob", "ops"), value{"a": 99})
	}),
	rule("an exceeded or zero limit refuses only its type", func(f *fixture) {
		f.max(leaf1, value{"a": 0, "b": 5})
		app := f.using(leaf1, value{"a": 2}, "ann")
		f.room(app, value{"a": -2, "b": 5})
		f.admits(app, value{"a": 1}, false)
		f.admits(app, value{"b": 6}, false)
		f.Withdraw(f.admits(app, value{"a": 0, "b": 5, "c": 99}, true))
		f.Equal("Admits", f.Admits(app), false)
	}),
	rule("a refusal ends with a release or a lifted limit", func(f *fixture) {
		f.max(parent, value{"a": 5})
		other, app := f.using(leaf2, value{"a": 5}, "bob"), f.using(leaf1, nil, "ann")
		f.admits(app, value{"a": 2}, false)
		f.Release(other, f.put(value{"a": 2}))
		f.Equal("after the release", f.Admits(app), true)
		f.max(parent, value{"a": 4})
		f.Equal("under a lower limit", f.Admits(app), false)
		f.max(parent, nil)
		f.Equal("without a limit", f.Admits(app), true)
	}),
	rule("a refusal ends when its type stops being limited", func(f *fixture) {
		f.max(leaf1, value{"a": 0, "b": 5})
		app := f.using(leaf1, nil, "ann")
		f.admits(app, value{"a": 1}, false)
		f.max(leaf1, value{"b": 5})
		f.Equal("Admits", f.Admits(app), true)
	}),
	{Name: "agrees with the model", Seeds: 16, Check: func(c *family.Checker, design Constructor) {
		table := resources.Variants[c.Rand().IntN(len(resources.Variants))]
		compareWithModel(newFixture(c, design, table.New))
	}},
}

var suite = family.Family[Constructor]{Variants: Variants, Rules: rules}

func TestVariantsConform(t *testing.T) { suite.Test(t) }

// ownUsageOnly keeps a refusal until the user's own account in the leaf changes.
type ownUsageOnly struct {
	Checker
	refusedAt map[*App]uint64
}

func (c ownUsageOnly) Submitted(app *App, _ resources.Ref) { delete(c.refusedAt, app) }

func (c ownUsageOnly) Admits(app *App) bool {
	if at, ok := c.refusedAt[app]; ok && at == app.accounts[0].changed {
		return false
	}
	admits := c.Checker.Admits(app)
	if !admits {
		c.refusedAt[app] = app.accounts[0].changed
	}
	return admits
}

type missesNewAsks struct{ Checker }

func (missesNewAsks) Submitted(*App, resources.Ref) {}

// missesNewLimits is cached without its test of when a limit was last set.
type missesNewLimits struct{ *cached }

func (c missesNewLimits) Admits(app *App) bool {
	c.ledger.limitsSet = 0
	return c.cached.Admits(app)
}

func TestSuiteCatchesBrokenVariants(t *testing.T) {
	faults := family.List[Constructor]{
		{Name: "own usage only", New: func(l *Ledger) Checker { return ownUsageOnly{newUncached(l), map[*App]uint64{}} }},
		{Name: "misses new limits", New: func(l *Ledger) Checker { return missesNewLimits{newCached(l).(*cached)} }},
		{Name: "misses new asks", New: func(l *Ledger) Checker { return missesNewAsks{newCached(l)} }},
	}
	for _, broken := range faults {
		if suite.Check(broken.New) == nil {
			t.Errorf("the suite passed %q", broken.Name)
		}
	}
}
