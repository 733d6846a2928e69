// Package cycle is an in-process model of a scheduler's allocation loop, built
// from one variant of each family. Every combination makes the same
// placements. It leaves out reservations, gangs, preemption and the control
// plane, so its rate compares designs and is not any real scheduler's.
package cycle

import (
	"github.com/benchrun/benchrun/family"
	"github.com/benchrun/benchrun/impls/resources"
)

// A Stack names one variant of each family.
type Stack struct{ Asks, Resources, Nodes, Headroom string }

var (
	baseline    = Stack{Asks: "resort", Resources: "map", Nodes: "copy", Headroom: "uncached"}
	tickets     = Stack{Asks: "btree", Resources: "array", Nodes: "cached", Headroom: "cached"}
	incremental = Stack{Asks: "bitmap", Resources: "flat", Nodes: "dense", Headroom: "watch"}
)

// Stacks run from every family's baseline to our design of each.
var Stacks = family.List[Stack]{
	{Name: "baseline", New: baseline},
	{Name: "shipped", New: Stack{Asks: "shipped", Resources: "map", Nodes: "cached", Headroom: "uncached"}},
	{Name: "small-fixes", New: Stack{Asks: "cursor", Resources: "map", Nodes: "cached-guard", Headroom: "uncached"}},
	{Name: "tickets", New: tickets},
	{Name: "rivals", New: Stack{Asks: "btree", Resources: "array", Nodes: "snapshot", Headroom: "cached"}},
	{Name: "incremental", New: incremental},
}

// Ablations show what one family is worth: only-X is the baseline with the best
// of that family, and without-X is the best stack with that family's baseline.
var Ablations = append(swapEach("only-", baseline, incremental), swapEach("without-", incremental, baseline)...)

func swapEach(prefix string, most, one Stack) family.List[Stack] {
	return family.List[Stack]{
		{Name: prefix + "asks", New: Stack{one.Asks, most.Resources, most.Nodes, most.Headroom}},
		{Name: prefix + "resources", New: Stack{most.Asks, one.Resources, most.Nodes, most.Headroom}},
		{Name: prefix + "nodes", New: Stack{most.Asks, most.Resources, one.Nodes, most.Headroom}},
		{Name: prefix + "headroom", New: Stack{most.Asks, most.Resources, most.Nodes, one.Headroom}},
	}
}

// Tables is the best stack on each resource table, the floor first. YARN
// measured its tables this way, by the throughput of a whole scheduler.
func Tables() (stacks family.List[Stack]) {
	for _, name := range append([]string{"fixed"}, resources.Variants.Names()...) {
		stack := incremental
		stack.Resources = name
		stacks = append(stacks, family.Variant[Stack]{Name: name, New: stack})
	}
	return stacks
}
