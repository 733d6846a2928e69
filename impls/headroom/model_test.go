package headroom

import (
	"fmt"
	"maps"
	"slices"

	"github.com/benchrun/benchrun/impls/resources"
)

// The model keeps only the limits and the allocations, and adds them up anew
// for every answer.
type model struct {
	limits map[scope]value
	apps   []*modelApp
}

// A scope is a queue, or a user or a group in it.
type scope struct {
	queue       int
	user, group string
}

type modelApp struct {
	*App
	scopes           []scope
	running, pending []modelAsk
}

type modelAsk struct {
	*Ask
	amount value
}

func (m *model) room(app *modelApp) (room value) {
	for _, s := range app.scopes {
		limit := m.limits[s]
		if limit == nil && s.user != "" {
			limit = m.limits[scope{queue: s.queue, user: Wildcard}]
		}
		for name, left := range limit {
			for _, other := range m.apps {
				if slices.Contains(other.scopes, s) {
					for _, a := range other.running {
						left -= a.amount[name]
					}
				}
			}
			if room == nil {
				room = value{}
			}
			if least, ok := room[name]; !ok || left < least {
				room[name] = left
			}
		}
	}
	return room
}

func (m *model) admits(app *modelApp) bool {
	room := m.room(app)
	return slices.ContainsFunc(app.pending, func(a modelAsk) bool {
		for name, left := range room {
			if a.amount[name] > max(left, 0) {
				return false
			}
		}
		return true
	})
}

func (m *model) setLimit(f *fixture, s scope, limit value) {
	f.Logf("limit %+v to %v", s, limit)
	switch {
	case s.user != "":
		f.userLimit(s.queue, s.user, limit)
	case s.group != "":
		f.groupLimit(s.queue, s.group, limit)
	default:
		f.max(s.queue, limit)
	}
	if m.limits[s] = limit; !slices.ContainsFunc(slices.Collect(maps.Values(limit)), func(v int64) bool { return v != 0 }) {
		delete(m.limits, s)
	}
}

func compareWithModel(f *fixture) {
	rng := f.Rand()
	users, groups := []string{"ann", "bob", "cy", Wildcard}, []string{"dev", "ops"}
	draw := func(least, most int64) value {
		v := value{}
		for _, name := range []string{resources.Memory, resources.CPU, "gpu"} {
			if rng.IntN(8) > 0 {
				v[name] = least + rng.Int64N(most)
			}
		}
		return v
	}
	// In some runs no ask is smaller than another in every type.
	opposed, mostPending := rng.IntN(3) == 0, []int{3, 10, 60}[rng.IntN(3)]
	m := &model{limits: map[scope]value{}}
	for _, group := range groups {
		m.setLimit(f, scope{queue: root, group: group}, value{"gpu": 400})
	}
	for range 5 {
		leaf, user, group := leaf1+rng.IntN(2), users[rng.IntN(3)], groups[rng.IntN(2)]
		app := &modelApp{App: f.AddApp(f.queues[leaf], user, group)}
		for _, q := range []int{root, parent, leaf} {
			app.scopes = append(app.scopes, scope{queue: q}, scope{queue: q, user: user}, scope{queue: q, group: group})
		}
		m.apps = append(m.apps, app)
	}
	for _, rng = range f.Steps(1500) {
		app := m.apps[rng.IntN(len(m.apps))]
		switch action := rng.IntN(20); {
		case action < 1:
			q := rng.IntN(4)
			scopes := []scope{{queue: q}, {queue: q, user: users[rng.IntN(4)]}, {queue: q, group: groups[rng.IntN(2)]}}
			m.setLimit(f, scopes[rng.IntN(3)], []value{nil, draw(0, 200), draw(100, 200)}[rng.IntN(3)])
		case action < 11 && len(app.pending) < mostPending:
			amount := draw(5, 50)
			if opposed {
				cpu := rng.Int64N(100)
				amount = value{resources.CPU: cpu, resources.Memory: 100 - cpu}
			}
			ask := modelAsk{&Ask{Amount: f.put(amount)}, amount}
			f.Logf("application %d asks for %v", app.id, amount)
			f.Submit(app.App, ask.Ask)
			app.pending = append(app.pending, ask)
		case action < 15 && len(app.pending) > 0:
			i := rng.IntN(len(app.pending))
			ask := app.pending[i]
			app.pending = slices.Delete(app.pending, i, i+1)
			f.Logf("application %d withdraws %v", app.id, ask.amount)
			f.Withdraw(ask.Ask)
			if rng.IntN(2) == 0 && len(app.running) < 3 {
				f.Logf("and runs it")
				f.Allocate(app.App, ask.Amount)
				app.running = append(app.running, ask)
			} else {
				// The caller may now reuse the value.
				f.Is("Put", f.table.Put(ask.Amount, draw(500, 9).amounts()), nil)
			}
		case action > 16 && len(app.running) > 0:
			f.Logf("application %d releases %v", app.id, app.running[0].amount)
			f.Release(app.App, app.running[0].Amount)
			app.running = app.running[1:]
		}
		for range rng.IntN(4) {
			app = m.apps[rng.IntN(len(m.apps))]
			f.Equal(fmt.Sprint("Admits of application ", app.id), f.Admits(app.App), m.admits(app))
			if rng.IntN(4) == 0 {
				f.room(app.App, m.room(app))
			}
		}
	}
}
