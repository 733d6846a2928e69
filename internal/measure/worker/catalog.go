package worker

import (
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Benchmark names one benchmark of a binary.
type Benchmark struct {
	// Name is in full, with its Benchmark prefix.
	Name string
	// Twin is 1 for an external test's benchmark that repeats a name in the package.
	Twin int
}

func (b Benchmark) top() Benchmark {
	top, _, _ := strings.Cut(b.Name, "/")
	return Benchmark{top, b.Twin}
}

func (b Benchmark) isBelow(other Benchmark) bool {
	return b.Twin == other.Twin && strings.HasPrefix(b.Name, other.Name+"/")
}

// Leaf is a benchmark that discovery found, run once.
type Leaf struct {
	Benchmark
	// Command is set if it is a whole program, or a result that one prints.
	Command *Command
	// First is its result at N=1, unless Failure is set.
	First   Result
	Failure *Failure
	// Place is where discovery met it among the leaves of its top-level benchmark, and TopPlace where it met that.
	Place, TopPlace int
	// Setup is the time that its process spent outside any leaf.
	Setup time.Duration
	// Writes is set if it changed a file outside its temporary folder.
	Writes bool
	// NeedsEarlier is set if it runs only after the top-level benchmarks before it.
	NeedsEarlier bool
	// Brief is an N that takes a few milliseconds, once that is known.
	Brief atomic.Int64

	// shadowed is set when other benchmarks have its name and a slash as their prefix.
	shadowed bool
}

// Company is how much else runs in a benchmark's process, since it may need what an earlier one left.
type Company int

// The amounts of company. Under go test every benchmark has all.
const (
	// QuickSiblings runs once those of its top-level benchmark that take next to no time.
	QuickSiblings Company = iota
	// QuickOthers runs every benchmark that is not slow, and its siblings for a few milliseconds each.
	QuickOthers
	// AllSiblings adds the slow ones of its top-level benchmark.
	AllSiblings
)

// A Catalog is the leaves of one binary that are known to run. Nothing is added while workers read it.
type Catalog struct {
	leaves map[Benchmark]*Leaf
	// cost is what each parent took in discovery, with all below it.
	cost map[Benchmark]time.Duration
	// shunned has the benchmarks that have failed since, which keep nobody company.
	shunned sync.Map
}

// Add takes in what a discovery found.
func (c *Catalog) Add(leaves []*Leaf) {
	if c.leaves == nil {
		c.leaves, c.cost = map[Benchmark]*Leaf{}, map[Benchmark]time.Duration{}
	}
	for _, l := range leaves {
		if l.Failure != nil || c.leaves[l.Benchmark] != nil {
			continue
		}
		c.leaves[l.Benchmark] = l
		for i, char := range l.Name + "/" {
			if above := (Benchmark{(l.Name + "/")[:i], l.Twin}); char == '/' {
				if c.cost[above] == 0 && above == l.top() {
					c.cost[above] = l.Setup
				}
				c.cost[above] += max(1, l.First.Wall)
			}
		}
	}
}

// escort returns the N with which a benchmark runs in the company of target, or 0 if it does not.
// It goes by the most that any peer read, so that the luck of one reading gives no side other company.
func (c *Catalog) escort(b Benchmark, target *Leaf, company Company, peers []*Catalog) int {
	const instant, quick = 2 * time.Millisecond, 50 * time.Millisecond
	cost, known := c.cost[b]
	for _, peer := range peers {
		cost = max(cost, peer.cost[b])
	}
	leaf, sibling := c.leaves[b], b.top() == target.top()
	switch _, shunned := c.shunned.Load(b); {
	case !known || shunned:
		return 0
	case target.NeedsEarlier && !sibling:
		return 1
	case company == QuickSiblings && sibling && cost < instant, company > QuickSiblings && !sibling && cost < quick:
		return 1
	case company == QuickSiblings || !sibling || company == QuickOthers && cost >= quick:
		return 0
	case leaf != nil:
		return int(max(1, leaf.Brief.Load()))
	}
	return 1
}
