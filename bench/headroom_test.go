package bench

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/benchrun/benchrun/family"
	"github.com/benchrun/benchrun/impls/headroom"
	"github.com/benchrun/benchrun/impls/resources"
)

func BenchmarkHeadroom(b *testing.B) { headroomFamily(testing.Short()).Benchmark(b) }

// passes over every application make one operation, so a row's releases are
// per hundred passes.
const passes = 100

func headroomFamily(short bool) family.Family[headroom.Constructor] {
	f := family.Family[headroom.Constructor]{Variants: headroom.Variants}
	add := func(op string, representative bool, load headroomLoad) {
		if !short || representative {
			name := fmt.Sprintf("op=%s/asks=%d/shapes=%d/releases=%d", op, load.asks, load.shapes, load.releases)
			f.Workloads = append(f.Workloads, family.Repeat(name, 1, load.workload))
		}
	}
	for _, shapes := range []int{1, 100, 10_000} {
		for _, releases := range []int{0, 10, 100} {
			add("blocked", shapes == 100, headroomLoad{asks: 10_000, shapes: shapes, releases: releases})
		}
	}
	add("blocked", false, headroomLoad{asks: 1000, shapes: 100, releases: 10})
	add("blocked", false, headroomLoad{asks: 100_000, shapes: 100, releases: 10})
	add("queue-full", true, headroomLoad{asks: 10_000, shapes: 100, releases: 100, limit: queueBinds})
	add("mixed", true, headroomLoad{asks: 10_000, shapes: 100, releases: 100, limit: queueBinds, draw: lopsided})
	add("arrivals", false, headroomLoad{asks: 10_000, shapes: 100, releases: 10, arrivals: 10})
	add("open", true, headroomLoad{asks: 10_000, shapes: 100, releases: 100, limit: nothingBinds})
	// YUNIKORN-2206 is about resources that are maps.
	for _, releases := range []int{0, 10, 100} {
		add("blocked-maps", false, headroomLoad{asks: 10_000, shapes: 100, releases: releases, table: "map"})
	}
	add("open-maps", false, headroomLoad{asks: 10_000, shapes: 100, releases: 100, limit: nothingBinds, table: "map"})
	// Hostile to watch.
	add("opposed", false, headroomLoad{asks: 10_000, shapes: 10_000, releases: 100, limit: queueBinds, draw: opposed})
	add("arrival-storm", false, headroomLoad{asks: 1000, shapes: 10_000, releases: 100, arrivals: 1000, limit: queueBinds})
	return f
}

// A binding says which limits are used up.
type binding int

const (
	userBinds binding = iota
	queueBinds
	nothingBinds
)

// A headroomLoad is 100 applications of 10 users in 2 groups, in a tree of
// depth three with a maximum at every level. A release frees one running pod,
// and its room is taken again after the pass.
type headroomLoad struct {
	asks, shapes int
	releases     int
	arrivals     int // asks replaced before each pass
	limit        binding
	table        string // the resource table that every design computes on; "array" if empty
	draw         func(*rand.Rand) (memory, cpu int64)
}

const (
	applications = 100
	users        = 10
	// Each application runs one pod of this size, which is smaller than most asks.
	runningSize = 1200
)

func independent(rng *rand.Rand) (memory, cpu int64) {
	return 1000 + rng.Int64N(4000), 1000 + rng.Int64N(4000)
}

// lopsided asks are heavy in CPU or in memory, so the per-type minimum over
// them fits where none of them does.
func lopsided(rng *rand.Rand) (memory, cpu int64) {
	memory, cpu = 100+rng.Int64N(400), 2000+rng.Int64N(3000)
	if rng.IntN(2) == 0 {
		return cpu, memory
	}
	return memory, cpu
}

// opposed asks trade CPU for memory, so none is smaller than another in both.
func opposed(rng *rand.Rand) (memory, cpu int64) {
	cpu = 1 + rng.Int64N(4999)
	return 5000 - cpu, cpu
}

func amounts(memory, cpu int64) []resources.Amount {
	return []resources.Amount{{Name: resources.Memory, Value: memory << 20}, {Name: resources.CPU, Value: cpu}}
}

// limitFor leaves a sliver where the limit binds, and otherwise plenty.
func (l headroomLoad) limitFor(pods int64, binds binding) []resources.Amount {
	size := pods*runningSize + 50
	if l.limit != binds {
		size += 20 * runningSize
	}
	return amounts(size, size)
}

func (l headroomLoad) addApps(tb testing.TB, ledger *headroom.Ledger) (apps []*headroom.App) {
	root := ledger.AddQueue(nil)
	must(tb, ledger.SetMax(root, l.limitFor(2*applications, queueBinds)))
	must(tb, ledger.SetUserLimit(root, headroom.Wildcard, l.limitFor(applications/users, userBinds)))
	groups := []string{"research", "web"}
	for _, group := range groups {
		must(tb, ledger.SetGroupLimit(root, group, l.limitFor(applications, userBinds)))
	}
	for range 2 {
		parent := ledger.AddQueue(root)
		must(tb, ledger.SetMax(parent, l.limitFor(applications/2, queueBinds)))
		for range 2 {
			leaf := ledger.AddQueue(parent)
			must(tb, ledger.SetMax(leaf, l.limitFor(applications/2, queueBinds)))
			for range applications / 4 {
				user := len(apps) % users
				apps = append(apps, ledger.AddApp(leaf, fmt.Sprint("user", user), groups[user%2]))
			}
		}
	}
	return apps
}

func (l headroomLoad) workload(tb testing.TB, design headroom.Constructor, rng *rand.Rand) func() int {
	newTable, err := resources.Variants.Find(cmp.Or(l.table, "array"))
	must(tb, err)
	table := newTable(resources.NewRegistry())
	store := func(amounts []resources.Amount) resources.Ref {
		r := table.New()
		must(tb, table.Put(r, amounts))
		return r
	}
	ledger, err := headroom.New(design, table)
	must(tb, err)
	apps, running := l.addApps(tb, ledger), store(amounts(runningSize, runningSize))
	for _, app := range apps {
		ledger.Allocate(app, running)
	}
	if l.draw == nil {
		l.draw = independent
	}
	shapes := make([]resources.Ref, l.shapes)
	for i := range shapes {
		shapes[i] = store(amounts(l.draw(rng)))
	}
	pending := make([]headroom.Ask, l.asks)
	for i, shape := range rng.Perm(l.asks) {
		pending[i].Amount = shapes[shape%l.shapes]
		ledger.Submit(apps[i%applications], &pending[i])
	}
	picks, shapePicks := newScript(rng, l.asks), newScript(rng, l.shapes)
	return func() (admitted int) {
		for pass := range passes {
			for range l.arrivals {
				i := picks.next()
				ledger.Withdraw(&pending[i])
				pending[i].Amount = shapes[shapePicks.next()]
				ledger.Submit(apps[i%applications], &pending[i])
			}
			var released *headroom.App
			if pass*l.releases%passes < l.releases {
				released = apps[picks.next()%applications]
				ledger.Release(released, running)
			}
			for _, app := range apps {
				if ledger.Admits(app) {
					admitted++
				}
			}
			if released != nil {
				ledger.Allocate(released, running)
			}
		}
		return admitted
	}
}
