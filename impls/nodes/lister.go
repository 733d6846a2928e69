// Package nodes is the family of node lists: what placement predicates fetch
// from a scheduler's cache of nodes and their pods.
package nodes

import "github.com/benchrun/benchrun/family"

// A Kind is one of the three lists.
type Kind int

// Each list is a subset of the one before it.
const (
	All                      Kind = iota
	WithAffinity                  // nodes with a pod that has any pod affinity or anti-affinity
	WithRequiredAntiAffinity      // nodes with a pod that has required anti-affinity
	kinds
)

// Terms are the kinds of affinity that a pod declares.
type Terms uint8

// Node affinity alone puts a pod's node on neither sub-list.
const (
	NodeAffinity Terms = 1 << iota
	PodAffinity
	PreferredAntiAffinity
	RequiredAntiAffinity
)

// narrowest returns the last list that a pod with these terms puts its node on.
func (t Terms) narrowest() Kind {
	switch {
	case t&RequiredAntiAffinity != 0:
		return WithRequiredAntiAffinity
	case t&(PodAffinity|PreferredAntiAffinity) != 0:
		return WithAffinity
	}
	return All
}

// A Pod is a placed pod. Its caller owns it and leaves it unchanged for as
// long as it is in a Cache.
type Pod struct {
	Key     string
	Node    string
	Service int32 // what affinity terms select
	Tag     int32 // the caller's own
	Terms   Terms
	Assumed bool // placed, but not yet confirmed
}

// Labels are the contents of a node that an update replaces.
type Labels struct {
	Rack  int32
	Model string
}

// A Node is the record of one node. Readers must not change it.
type Node struct {
	Name string
	Labels
	// Pods holds, for each list, the pods that put this node on it; under All
	// that is every pod.
	Pods [kinds][]*Pod

	id int // small, and reused once the node has left: a Lister's index
}

func (n *Node) on(list Kind) bool { return list == All || len(n.Pods[list]) > 0 }

// A View is a reader's access to the cache. What it returns is shared, read
// only, and valid until the reader returns.
type View interface {
	// List returns the nodes of one list in no particular order.
	List(Kind) []*Node
	// Node returns the named node, or nil.
	Node(name string) *Node
}

// A Lister is one design for serving the lists. The cache makes each change
// and then reports it, under its write lock. Open and the View run under the
// read lock, in any number of goroutines at once.
type Lister interface {
	Joined(*Node)
	Updated(*Node)
	Left(*Node)
	PodAdded(*Node, *Pod)
	PodRemoved(*Node, *Pod)
	// Open starts one reader's session.
	Open() View
}

// A Constructor makes a lister for an empty cache, whose map it may read.
type Constructor func(byName map[string]*Node) Lister

// Variants are the designs, baseline first.
var Variants = family.List[Constructor]{
	{Name: "copy", New: newCopy},
	{Name: "cached", New: newCached},
	{Name: "cached-guard", New: newGuarded},
	{Name: "snapshot", New: newSnapshot},
	{Name: "dense", New: newDense},
}
