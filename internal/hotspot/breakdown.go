package hotspot

import (
	"slices"
	"strings"

	moremath "github.com/aclements/go-moremath/stats"

	"github.com/benchrun/benchrun/internal/record"
)

// functionCost is what one of the user's functions costs per operation, counting
// the runtime, library and dependency code that it calls.
type functionCost struct {
	declaration
	cost float64
	// variance is that of cost, apart from the breakdown's binomial part.
	variance float64
	// tiny is the part of cost that lies in tiny heap blocks.
	tiny  float64
	lines map[*frame]float64
}

// breakdown is one column of one side's trace, by function.
type breakdown struct {
	tree      *tree
	functions map[string]*functionCost
	owners    map[*frame]*functionCost
	// total includes the cost that has no owner.
	total float64
	// draws is the number of samples in a CPU breakdown, and perDraw the nanoseconds that each stands for.
	draws, perDraw float64
}

func (l *breakdown) costOf(f *frame) *functionCost {
	if a := l.owners[f]; a != nil {
		return a
	}
	d := l.tree.declarationOf(f)
	if l.functions[d.key()] == nil {
		l.functions[d.key()] = &functionCost{declaration: d, lines: map[*frame]float64{}}
	}
	l.owners[f] = l.functions[d.key()]
	return l.owners[f]
}

func (s *stack) variance(column int) float64 {
	if s.draws == 0 {
		return 0
	}
	return s.values[column] * s.values[column] / s.draws
}

func (s *subject) breakdown(kind record.ProfileKind, column int) *breakdown {
	t := s.traces[kind]
	l := &breakdown{tree: s.tree, functions: map[string]*functionCost{}, owners: map[*frame]*functionCost{}, total: t.total(column)}
	var collector, scheduler, wakers []stack
	for _, st := range t.stacks {
		if st.owner != nil {
			a := l.costOf(st.owner)
			a.cost += st.values[column]
			if kind != record.CPU {
				a.variance += st.variance(column)
			}
			a.lines[st.owner] += st.values[column]
			if st.tiny {
				a.tiny += st.values[column]
			}
		}
		if kind != record.CPU {
			continue
		}
		l.draws += st.draws
		switch {
		case st.owner != nil && st.calls(switchesGoroutine):
			wakers = append(wakers, st)
		case st.owner == nil && st.calls(collects):
			collector = append(collector, st)
		case st.owner == nil && st.calls(schedules):
			scheduler = append(scheduler, st)
		}
	}
	if kind == record.CPU {
		l.perDraw = l.total * float64(t.ops) / l.draws
		l.weighLayouts(t)
		l.spread(scheduler, wakers)
		if heap := s.traces[record.Heap]; heap != nil {
			l.spread(collector, heap.stacks)
		}
	}
	return l
}

// The runtime's functions, by prefix, that give a stack its meaning.
var (
	collects          = []string{"gcBgMarkWorker", "bgsweep", "bgscavenge", "_GC", "gcDrain", "gcMark", "gcStart"}
	schedules         = []string{"schedule", "park_m", "goexit0", "gosched"}
	switchesGoroutine = []string{"chansend", "chanrecv", "selectgo", "semacquire", "semrelease", "newproc", "gopark", "goready", "Gosched"}
)

func (s *stack) calls(prefixes []string) bool {
	return slices.ContainsFunc(s.frames, func(f *frame) bool {
		name, ok := strings.CutPrefix(f.function, "runtime.")
		return ok && slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(name, p) })
	})
}

// binomial is the variance that sampling gives a function of the given cost.
// The total is known, so one that has nearly all of it is nearly certain.
func (l *breakdown) binomial(cost float64) float64 {
	if l.draws == 0 {
		return 0
	}
	// One more sample either way keeps a handful from looking certain.
	share := (min(1, cost/l.total)*l.draws + 1) / (l.draws + 2)
	return l.total * l.total * share * (1 - share) / l.draws
}

// weighLayouts adds variance where captures, each in its own link layout,
// disagree by more than sampling explains.
func (l *breakdown) weighLayouts(t *trace) {
	totals := make([]float64, t.captures)
	parts := map[*functionCost][]float64{}
	for _, s := range t.stacks {
		totals[s.capture] += s.values[amount]
		if a := l.owners[s.owner]; a != nil {
			if parts[a] == nil {
				parts[a] = make([]float64, t.captures)
			}
			parts[a][s.capture] += s.values[amount]
		}
	}
	if t.captures < 2 || slices.Contains(totals, 0) {
		return
	}
	for a, costs := range parts {
		for i := range costs {
			costs[i] *= l.total / totals[i]
		}
		// So few captures give a rough figure, which earns half the weight.
		a.variance += max(0, moremath.Variance(costs)/float64(t.captures)-l.binomial(a.cost)) / 2
	}
}

// spread charges the runtime's background work to the owners of the stacks
// that brought it about, in proportion to their amounts.
func (l *breakdown) spread(background, origins []stack) {
	var cost, whole float64
	for _, s := range background {
		cost += s.values[amount]
	}
	for _, s := range origins {
		whole += s.values[amount]
	}
	if cost == 0 || whole == 0 {
		return
	}
	for _, s := range origins {
		if s.owner != nil {
			a := l.costOf(s.owner)
			share := s.values[amount] / whole
			a.cost += cost * share
			a.lines[s.owner] += cost * share
			a.variance += s.variance(amount) * (cost / whole) * (cost / whole)
		}
	}
}
