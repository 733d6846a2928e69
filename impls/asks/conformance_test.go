package asks

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/benchrun/benchrun/family"
)

type checker = family.Checker

// state is all that a queue shows.
type state struct {
	Walk               string
	Top                int32
	Pending, Allocated int64
}

func stateOf(q *Queue) state {
	var keys []string
	top := q.TopPriority() // first, so that it cannot lean on what a walk has tidied
	for a := range q.Walk {
		keys = append(keys, a.Key)
	}
	pending, allocated := q.Totals()
	return state{strings.Join(keys, " "), top, pending, allocated}
}

func ask(key string, priority int32, created int64) *Ask {
	return &Ask{Key: key, Priority: priority, Created: created, Size: 1, Wanted: 1}
}

// onABC checks a rule on a queue that walks as C, B, A.
func onABC(rule string, check func(c *checker, q *Queue, first *Ask), want state) family.Rule[Constructor] {
	return family.Rule[Constructor]{Name: rule, Check: func(c *checker, design Constructor) {
		q, first := New(design), ask("C", 35, 5)
		add(c, q, ask("A", 10, 10), ask("B", 25, 10), first)
		check(c, q, first)
		c.Equal("queue", stateOf(q), want)
	}}
}

func add(c *checker, q *Queue, asks ...*Ask) {
	for _, a := range asks {
		c.Is("Add", q.Add(a), nil)
	}
}

var rules = []family.Rule[Constructor]{
	onABC("an unknown key is ignored", func(_ *checker, q *Queue, _ *Ask) { q.Remove("D") }, state{"C B A", 35, 3, 0}),
	onABC("the empty key drops all", func(_ *checker, q *Queue, _ *Ask) { q.Remove("") }, state{Top: NoPriority}),
	onABC("ties keep arrival order and leave singly", func(c *checker, q *Queue, _ *Ask) {
		add(c, q, ask("Z", 30, 1), ask("Y", 30, 1), ask("X", 30, 1))
		q.Remove("Y")
	}, state{"C Z X B A", 35, 5, 0}),
	onABC("an existing key is replaced", func(c *checker, q *Queue, _ *Ask) {
		add(c, q, ask("C", 1, 1))
	}, state{"B A C", 25, 3, 0}),
	onABC("bad asks are refused", func(c *checker, q *Queue, first *Ask) {
		c.Is("nil", q.Add(nil), ErrEmpty)
		c.Is("no size", q.Add(&Ask{Key: "A", Wanted: 1}), ErrEmpty)
		c.Is("no copies", q.Add(&Ask{Key: "A", Size: 1}), ErrEmpty)
		c.Is("no key", q.Add(ask("", 1, 1)), ErrEmpty)
		c.Is("allocated", q.Add(&Ask{Key: "A", Size: 1, Allocated: 1}), ErrAllocated)
		c.Is("queued", q.Add(first), ErrQueued)
		c.Is("stranger", q.Allocate(ask("A", 10, 10)), ErrUnknown)
		c.Is("pending", q.Deallocate(first), ErrNotAllocated)
	}, state{"C B A", 35, 3, 0}),
	onABC("a walk may end by allocating, once", func(c *checker, q *Queue, first *Ask) {
		q.Walk(func(a *Ask) bool {
			c.Is("Allocate", q.Allocate(a), nil)
			return false
		})
		c.Is("twice", q.Allocate(first), ErrAllocated)
		c.Is("half a batch", q.Deallocate(first, first), ErrNotAllocated)
	}, state{"B A", 25, 2, 1}),
	onABC("deallocating restores the place", func(c *checker, q *Queue, first *Ask) {
		c.Is("Allocate", q.Allocate(first), nil)
		add(c, q, ask("D", 35, 5))
		c.Is("Deallocate", q.Deallocate(first), nil)
	}, state{"C D B A", 35, 4, 0}),
	onABC("removing an allocated ask leaves the pending total", func(c *checker, q *Queue, first *Ask) {
		c.Is("Allocate", q.Allocate(first), nil)
		q.Remove("C")
	}, state{"B A", 25, 2, 0}),
	onABC("resizing moves only the totals", func(c *checker, q *Queue, first *Ask) {
		c.Is("Allocate", q.Allocate(first), nil)
		c.Is("allocated", q.Resize("C", 7), nil)
		c.Is("pending", q.Resize("A", 4), nil)
		c.Is("unknown", q.Resize("D", 4), ErrUnknown)
		c.Is("zero", q.Resize("B", 0), ErrEmpty)
	}, state{"B A", 25, 5, 7}),
	{Name: "a long queue drains in order and refills", Check: checkLongQueue},
	{Name: "agrees with the model", Check: compareWithModel, Seeds: 12},
}

func checkLongQueue(c *checker, design Constructor) {
	all := make([]*Ask, 9000)
	for i := range all {
		all[i] = ask(fmt.Sprint(i), 0, int64(i/3))
	}
	q, err := Restore(design, all)
	c.Is("Restore", err, nil)
	full := stateOf(q)
	for done := 0; done < len(all); done += 1500 {
		var next []*Ask
		for a := range q.Walk {
			if next = append(next, a); len(next) == 1500 {
				break
			}
		}
		c.Equal(fmt.Sprint("in order from ", done), slices.Equal(next, all[done:done+1500]), true)
		for _, a := range next {
			c.Is("Allocate", q.Allocate(a), nil)
		}
	}
	c.Equal("drained", stateOf(q), state{Top: NoPriority, Allocated: 9000})
	c.Is("Deallocate", q.Deallocate(all...), nil)
	c.Equal("refilled", stateOf(q), full)
}

// The model is a list in arrival order, with its own copy of each ask.
type (
	model      []modelEntry
	modelEntry struct {
		Ask
		original *Ask
	}
)

func (m model) state() state {
	s, keys := state{Top: NoPriority}, []string{}
	sorted := slices.Clone(m)
	slices.SortStableFunc(sorted, func(a, b modelEntry) int {
		return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.Created, b.Created))
	})
	for _, a := range sorted {
		s.Pending += a.Size * int64(a.Wanted)
		s.Allocated += a.Size * int64(a.Allocated)
		if a.Wanted > 0 {
			keys, s.Top = append(keys, a.Key), max(s.Top, a.Priority)
		}
	}
	s.Walk = strings.Join(keys, " ")
	return s
}

func compareWithModel(c *checker, design Constructor) {
	rng := c.Rand()
	size := []int{4, 40, 400}[rng.IntN(3)]
	priorities, disorder := []int32{1, 3, 200}[rng.IntN(3)], []int64{1, 5, 1000}[rng.IntN(3)]
	var m model
	var made int64
	arrive := func(rng *rand.Rand, allocated int32) *Ask {
		made++
		a := ask(fmt.Sprint("ask", made), rng.Int32N(priorities)-1, made/4+rng.Int64N(disorder))
		a.Size, a.Wanted, a.Allocated = 1+rng.Int64N(9), 1+rng.Int32N(4)/3-allocated, allocated
		m = append(m, modelEntry{*a, a})
		c.Logf("%s arrives: priority %d, created %d, wanted %d", a.Key, a.Priority, a.Created, a.Wanted)
		return a
	}
	var restored []*Ask
	for range rng.IntN(size) {
		restored = append(restored, arrive(rng, rng.Int32N(2)))
	}
	q, err := Restore(design, restored)
	c.Is("Restore", err, nil)
	for _, rng := range c.Steps(2500) {
		i := rng.IntN(size)
		switch action := rng.IntN(1000); {
		case action == 0:
			c.Logf("remove all")
			q.Remove("")
			m = nil
		case i >= len(m):
			add(c, q, arrive(rng, 0))
		case action < 350:
			c.Logf("remove %s", m[i].Key)
			q.Remove(m[i].Key)
			m = slices.Delete(m, i, i+1)
		case action < 800:
			c.Logf("allocate %s", m[i].Key)
			c.Equal("Allocate succeeds", q.Allocate(m[i].original) == nil, m[i].Wanted > 0)
			if m[i].Wanted > 0 {
				m[i].Wanted, m[i].Allocated = m[i].Wanted-1, m[i].Allocated+1
			}
		default:
			var batch []*Ask
			for j := i; j < min(i+3, len(m)); j++ {
				if m[j].Allocated > 0 {
					m[j].Wanted, m[j].Allocated = m[j].Wanted+1, m[j].Allocated-1
					c.Logf("deallocate %s", m[j].Key)
					batch = append(batch, m[j].original)
				}
			}
			c.Is("Deallocate", q.Deallocate(batch...), nil)
		}
		if rng.IntN(size) < 10 {
			// A design may remember a walk that it has repeated.
			want := m.state()
			for range 1 + rng.IntN(4) {
				c.Equal("queue", stateOf(q), want)
			}
			keys := strings.Fields(want.Walk)
			stopAfter, visited := 1+rng.IntN(len(keys)+1), 0
			q.Walk(func(*Ask) bool {
				visited++
				return visited < stopAfter
			})
			c.Equal("visits of a walk that is told to stop", visited, min(stopAfter, len(keys)))
		}
	}
}

var suite = family.Family[Constructor]{Variants: Variants, Rules: rules}

func TestVariantsConform(t *testing.T) { suite.Test(t) }

// firstOfTies removes the first of a tied group, whichever was asked for.
type firstOfTies struct{ sortOnInsert }

func (o *firstOfTies) Delete(a *Ask) {
	at := slices.IndexFunc(o.sorted, func(b *Ask) bool { return a.Priority == b.Priority && a.Created == b.Created })
	o.sorted = slices.Delete(o.sorted, at, at+1)
}

type neverRevives struct{ Order }

func (neverRevives) Revive([]*Ask) {}

// runsOn ignores "stop" once bitmap walks its kept list.
type runsOn struct{ bitmap }

func (o *runsOn) Walk(visit func(*Ask) bool) {
	kept := o.fullWalks == listAfter
	o.bitmap.Walk(func(a *Ask) bool { return visit(a) || kept })
}

func TestSuiteCatchesBrokenVariants(t *testing.T) {
	faults := family.List[Constructor]{
		{Name: "first of ties", New: func() Order { return new(firstOfTies) }},
		{Name: "runs on", New: func() Order { return new(runsOn) }},
		{Name: "never revives", New: func() Order { return neverRevives{newBTree()} }},
	}
	for _, broken := range faults {
		if suite.Check(broken.New) == nil {
			t.Errorf("the suite passed %q", broken.Name)
		}
	}
}

func TestRestoreRefusesARepeatedKeyAndFreesTheAsks(t *testing.T) {
	first := ask("A", 1, 1)
	if _, err := Restore(newBTree, []*Ask{first, ask("A", 2, 2)}); err == nil {
		t.Error("Restore accepted one key twice")
	}
	if err := New(newBTree).Add(first); err != nil {
		t.Errorf("the ask is not free after a refused Restore: %v", err)
	}
}
