package cycle

import (
	"cmp"
	"slices"

	"github.com/benchrun/benchrun/impls/asks"
	"github.com/benchrun/benchrun/impls/headroom"
	"github.com/benchrun/benchrun/impls/resources"
)

// A member is a queue or an application. Children are kept in the order that a
// cycle tries them, so that sorting, which no family is about, costs little.
type member struct {
	parent  *member
	ranked  []*member
	app     *application // nil for a queue
	id      int
	pending int
	usage   resources.Ref
	top     int32 // an application's highest pending priority
}

type application struct {
	member
	queue   *asks.Queue
	account *headroom.App
}

func (m *member) adopt(child *member) {
	child.parent, child.id = m, len(m.ranked)
	m.ranked = append(m.ranked, child)
}

func (m *member) countPending(change int) {
	for ; m != nil; m = m.parent {
		m.pending += change
	}
}

// compare puts higher priority first, then the smaller share of the cluster.
func (s *Scheduler) compare(a, b *member) int {
	if a.top != b.top {
		return cmp.Compare(b.top, a.top)
	}
	return cmp.Or(s.calc.CompareShares(s.total, a.usage, b.usage), a.id-b.id)
}

// rerank moves one member among siblings that are otherwise in order.
func (s *Scheduler) rerank(m *member) {
	siblings := m.parent.ranked
	from := slices.Index(siblings, m)
	siblings = slices.Delete(siblings, from, from+1)
	to, _ := slices.BinarySearchFunc(siblings, m, s.compare)
	m.parent.ranked = slices.Insert(siblings, to, m)
}

func (s *Scheduler) usageChanged(app *application) {
	app.top = app.queue.TopPriority()
	for m := &app.member; m.parent != nil; m = m.parent {
		s.rerank(m)
	}
}

func (s *Scheduler) asksChanged(app *application) {
	if top := app.queue.TopPriority(); top != app.top {
		app.top = top
		s.rerank(&app.member)
	}
}
