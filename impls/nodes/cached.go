package nodes

import (
	"sync"
	"sync/atomic"
)

// cached is YUNIKORN-1746, 1747 and 1882: build a list on first use and keep
// it until a change may have spoiled it. It discards by the tickets' rules,
// but builds under a mutex, where they race, and into the old array.
type cached struct {
	records
	building sync.Mutex
	lists    [kinds][]*Node
	built    [kinds]atomic.Bool
}

func newCached(byName map[string]*Node) Lister { return &cached{records: byName} }

func (c *cached) discard(from, to Kind) {
	for list := from; list <= to; list++ {
		if c.built[list].Load() {
			c.built[list].Store(false)
		}
	}
}

func (c *cached) Joined(*Node)             { c.discard(All, WithRequiredAntiAffinity) }
func (c *cached) Left(*Node)               { c.discard(All, WithRequiredAntiAffinity) }
func (c *cached) Updated(*Node)            { c.discard(WithAffinity, WithRequiredAntiAffinity) }
func (c *cached) PodRemoved(*Node, *Pod)   { c.discard(WithAffinity, WithRequiredAntiAffinity) }
func (c *cached) PodAdded(_ *Node, p *Pod) { c.discard(WithAffinity, p.Terms.narrowest()) }
func (c *cached) Open() View               { return c }

func (c *cached) List(list Kind) []*Node {
	if !c.built[list].Load() {
		c.build(list)
	}
	return shared(c.lists[list])
}

func (c *cached) build(list Kind) {
	c.building.Lock()
	defer c.building.Unlock()
	if !c.built[list].Load() {
		c.lists[list] = c.appendList(c.lists[list][:0], list)
		c.built[list].Store(true)
	}
}

// shared hides spare capacity, so that two readers' appends cannot collide.
func shared(nodes []*Node) []*Node { return nodes[:len(nodes):len(nodes)] }

// guarded is cached with the test that YUNIKORN-1882 gave a pod's arrival
// applied to its removal too: only the sub-lists that the pod was on are discarded.
type guarded struct{ cached }

func newGuarded(byName map[string]*Node) Lister { return &guarded{cached{records: byName}} }

func (g *guarded) PodRemoved(_ *Node, p *Pod) { g.discard(WithAffinity, p.Terms.narrowest()) }
