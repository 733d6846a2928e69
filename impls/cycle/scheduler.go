package cycle

import (
	"errors"

	"github.com/benchrun/benchrun/impls/asks"
	"github.com/benchrun/benchrun/impls/headroom"
	"github.com/benchrun/benchrun/impls/resources"
)

const (
	// ticksPerSecond turns the clock into creation times, which are whole seconds.
	ticksPerSecond = 16
	// backOff is how many ticks an ask sits out after a search finds no node.
	backOff = 200
	// Every churnEvery placements a node leaves, or the one that left returns.
	churnEvery = 100
)

// ErrDone means that nothing runs and no pod that is left can ever be placed.
var ErrDone = errors.New("nothing left to place")

// A Placement is a pod and its node, by their positions in the scenario.
type Placement struct{ Pod, Node int }

// A Scheduler runs one scenario on one stack. It belongs to one goroutine.
type Scheduler struct {
	scenario  Scenario
	calc      resources.Calc
	ledger    *headroom.Ledger
	rootQueue *headroom.Queue
	cluster   *cluster
	root      member
	apps      []application
	pods      []pod
	total     resources.Ref // the whole cluster, which shares are of

	now, releasedTo     int
	running, placements int
	arrivals            line
	releases            wheel
	away                *host
	err                 error // the first change that a family refused

	// The walk under way. Its callback is bound once, so it allocates nothing.
	room   resources.Ref
	chosen *pod
	tryAsk func(*asks.Ask) bool
	limit  []resources.Amount
}

// Next runs cycles until one places a pod. Like an idle scheduler, it sleeps
// longer after each that does not.
func (s *Scheduler) Next() (Placement, error) {
	if s.placements%churnEvery == churnEvery-1 {
		s.churn()
	}
	for sleep := 1; s.err == nil; sleep = min(2*sleep, len(s.releases)) {
		s.advance(sleep)
		if p := s.choose(&s.root); p != nil {
			s.commit(p, s.cluster.found)
			return Placement{int(p.ask.Tag), int(p.host.index)}, s.err
		}
		if s.running == 0 && s.arrivals.first == nil {
			if s.away == nil {
				return Placement{}, ErrDone
			}
			s.churn()
		}
	}
	return Placement{}, s.err
}

func (s *Scheduler) check(err error) {
	if s.err == nil {
		s.err = err
	}
}

// advance releases the pods that are due and tops up the backlog. A backlog
// that is stuck does not hold back the pods behind it.
func (s *Scheduler) advance(ticks int) {
	s.now += ticks
	if s.now-s.releasedTo >= s.scenario.Wave {
		for s.releasedTo < s.now {
			s.releasedTo++
			for slot := s.releases.slot(s.releasedTo); *slot != nil; {
				s.release(*slot)
			}
		}
	}
	for extra := ticks - 1; s.arrivals.first != nil && (extra > 0 || s.root.pending < s.scenario.Backlog); extra-- {
		p := s.arrivals.pop()
		s.check(p.app.queue.Add(&p.ask))
		s.want(p)
		s.asksChanged(p.app)
	}
}

// choose descends the tree to the first ask that has both headroom and a node.
func (s *Scheduler) choose(m *member) *pod {
	if m.pending == 0 {
		return nil
	}
	if app := m.app; app != nil {
		if s.chosen = nil; s.ledger.Admits(app.account) {
			s.room = s.ledger.Room(app.account)
			app.queue.Walk(s.tryAsk)
		}
		return s.chosen
	}
	for _, child := range m.ranked {
		if p := s.choose(child); p != nil {
			return p
		}
	}
	return nil
}

func (s *Scheduler) try(ask *asks.Ask) (more bool) {
	p := &s.pods[ask.Tag]
	if p.retryAt > s.now && s.running > 0 || !s.calc.FitInMaxUndef(s.room, p.demand.Amount) {
		return true
	}
	if s.cluster.search(p) == nil {
		p.retryAt = s.now + backOff
		return true
	}
	s.chosen = p
	return false
}

func (s *Scheduler) want(p *pod) {
	s.ledger.Submit(p.app.account, &p.demand)
	p.app.countPending(1)
}

func (s *Scheduler) commit(p *pod, h *host) {
	s.check(p.app.queue.Allocate(&p.ask))
	s.ledger.Withdraw(&p.demand)
	p.app.countPending(-1)
	stay := p.spec.Stay
	if s.scenario.Recycle {
		// With their own stays, brief pods would come round more often and the load would sink.
		stay = s.scenario.Pods[s.placements%len(s.pods)].Stay
	}
	s.charge(p, h, stay)
	s.usageChanged(p.app)
	s.placements++
}

func (s *Scheduler) charge(p *pod, h *host, stay int) {
	s.cluster.bind(p, h)
	s.ledger.Allocate(p.app.account, p.demand.Amount)
	s.calc.Add(p.app.usage, p.demand.Amount)
	p.due = s.now + stay
	s.releases.add(p)
	s.running++
}

func (s *Scheduler) refund(p *pod) {
	s.cluster.unbind(p)
	s.ledger.Release(p.app.account, p.demand.Amount)
	s.calc.Sub(p.app.usage, p.demand.Amount)
	s.releases.remove(p)
	s.running--
	s.usageChanged(p.app)
}

func (s *Scheduler) release(p *pod) {
	p.app.queue.Remove(p.ask.Key)
	s.refund(p)
	if s.scenario.Recycle {
		p.ask.Created, p.ask.Wanted, p.ask.Allocated = int64(s.now/ticksPerSecond), 1, 0
		s.arrivals.push(p)
	}
}

// churn brings the absent node back, or takes another away; its pods become
// pending again in their old places.
func (s *Scheduler) churn() {
	if s.away != nil {
		s.cluster.join(s.away)
		s.away = nil
	} else {
		const stride = 7919 // a prime, to visit nodes all over the cluster
		s.away = &s.cluster.hosts[s.placements/churnEvery*stride%len(s.cluster.hosts)]
		for _, bound := range s.cluster.cache.RemoveNode(s.away.spec.Name) {
			p := &s.pods[bound.Tag]
			s.check(p.app.queue.Deallocate(&p.ask))
			s.want(p)
			s.refund(p)
		}
		s.cluster.leave(s.away)
	}
	s.check(s.limitToCapacity())
}

func (s *Scheduler) limitToCapacity() error {
	s.limit = s.cluster.capacity.appendAmounts(s.limit[:0])
	return s.ledger.SetMax(s.rootQueue, s.limit)
}
