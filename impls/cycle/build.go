package cycle

import (
	"errors"
	"slices"
	"strconv"

	"github.com/benchrun/benchrun/impls/asks"
	"github.com/benchrun/benchrun/impls/headroom"
	"github.com/benchrun/benchrun/impls/nodes"
	"github.com/benchrun/benchrun/impls/resources"
)

// New builds a scheduler in the scenario's starting state.
func New(stack Stack, scenario Scenario) (*Scheduler, error) {
	order, noAsks := asks.Variants.Find(stack.Asks)
	newTable, noResources := resources.TwoTypeVariants.Find(stack.Resources)
	lister, noNodes := nodes.Variants.Find(stack.Nodes)
	checker, noHeadroom := headroom.Variants.Find(stack.Headroom)
	if err := errors.Join(noAsks, noResources, noNodes, noHeadroom); err != nil {
		return nil, err
	}
	table := newTable(resources.NewRegistry())
	ledger, err := headroom.New(checker, table)
	if err != nil {
		return nil, err
	}
	s := &Scheduler{scenario: scenario, calc: resources.Calc{Table: table}, ledger: ledger, rootQueue: ledger.AddQueue(nil)}
	s.cluster = newCluster(&s.calc, nodes.New(lister), len(scenario.Nodes))
	s.tryAsk = s.try
	sizes, err := s.parseSizes()
	if err != nil {
		return nil, err
	}
	for i := range scenario.Nodes {
		s.cluster.add(&scenario.Nodes[i], sizes[scenario.Nodes[i].Size])
	}
	if err := s.setLimits(); err != nil {
		return nil, err
	}
	s.addApps()
	if err := s.addPods(order, sizes); err != nil {
		return nil, err
	}
	s.cluster.rank()
	s.sortTree(&s.root)
	return s, nil
}

// parseSizes makes one value for each distinct size.
func (s *Scheduler) parseSizes() (map[Size]resources.Ref, error) {
	sizes := map[Size]resources.Ref{}
	var err error
	parse := func(size Size) {
		if _, ok := sizes[size]; !ok && err == nil {
			sizes[size] = s.calc.Table.New()
			err = s.calc.Table.Parse(sizes[size], size.quantities())
		}
	}
	for i := range s.scenario.Nodes {
		parse(s.scenario.Nodes[i].Size)
	}
	for i := range s.scenario.Pods {
		parse(s.scenario.Pods[i].Size)
	}
	return sizes, err
}

func (s *Scheduler) setLimits() error {
	s.total = s.calc.Table.New()
	return errors.Join(
		s.calc.Table.Put(s.total, s.cluster.capacity.appendAmounts(nil)),
		s.limitToCapacity(),
		s.ledger.SetUserLimit(s.rootQueue, headroom.Wildcard, s.scenario.Quota.appendAmounts(nil)),
	)
}

func (s *Scheduler) addApps() {
	leaves := make([]*headroom.Queue, s.scenario.Queues)
	for i := range leaves {
		leaves[i] = s.ledger.AddQueue(s.rootQueue)
		s.root.adopt(&member{usage: leaves[i].Usage()})
	}
	s.apps = make([]application, s.scenario.Apps)
	for i := range s.apps {
		app, leaf := &s.apps[i], i%len(leaves)
		app.member = member{usage: s.calc.Table.New(), app: app}
		app.account = s.ledger.AddApp(leaves[leaf], "user-"+strconv.Itoa(i%s.scenario.Users))
		s.root.ranked[leaf].adopt(&app.member)
	}
}

// addPods deals the running pods out over the nodes, without a search, and
// loads each application's queue in one go.
func (s *Scheduler) addPods(order asks.Constructor, sizes map[Size]resources.Ref) error {
	specs := s.scenario.Pods
	s.pods = make([]pod, len(specs))
	longest := 0
	for i := range specs {
		longest = max(longest, specs[i].Stay)
	}
	s.releases = make(wheel, longest+s.scenario.Wave+1)
	arrived := make([][]*asks.Ask, len(s.apps))
	for i := range specs {
		spec, p := &specs[i], &s.pods[i]
		p.spec, p.app, p.demand.Amount = spec, &s.apps[spec.App], sizes[spec.Size]
		p.ask = asks.Ask{Key: spec.Name, Created: spec.Created, Priority: spec.Priority, Size: 1, Wanted: 1, Tag: int32(i)}
		p.bound = nodes.Pod{Key: spec.Name, Service: spec.Service, Terms: spec.Terms, Assumed: true, Tag: int32(i)}
		switch {
		case i < s.scenario.Running && s.fitsAtStart(p):
			p.ask.Wanted, p.ask.Allocated = 0, 1
			// The shorter of two stays is distributed as what remains of one.
			s.charge(p, s.hostAtStart(), min(spec.Stay, specs[len(specs)-1-i].Stay))
		case s.root.pending < s.scenario.Backlog:
			s.want(p)
		default:
			s.arrivals.push(p)
			continue
		}
		arrived[spec.App] = append(arrived[spec.App], &p.ask)
	}
	for i := range s.apps {
		queue, err := asks.Restore(order, arrived[i])
		if err != nil {
			return err
		}
		s.apps[i].queue, s.apps[i].top = queue, queue.TopPriority()
	}
	return nil
}

func (s *Scheduler) hostAtStart() *host { return &s.cluster.hosts[s.running%len(s.cluster.hosts)] }

func (s *Scheduler) fitsAtStart(p *pod) bool {
	return s.calc.FitIn(s.hostAtStart().free, p.demand.Amount) &&
		(s.scenario.Quota == Size{} || s.calc.FitInMaxUndef(s.ledger.Room(p.app.account), p.demand.Amount))
}

func (s *Scheduler) sortTree(m *member) {
	slices.SortFunc(m.ranked, s.compare)
	for _, child := range m.ranked {
		s.sortTree(child)
	}
}
