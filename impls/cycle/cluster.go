package cycle

import (
	"slices"

	"github.com/google/btree"

	"github.com/benchrun/benchrun/impls/nodes"
	"github.com/benchrun/benchrun/impls/resources"
)

const rackSize = 10

// A host is the scheduler's own record of a node.
type host struct {
	spec  *NodeSpec
	used  Size
	free  resources.Ref
	index int32
}

// A standing is a host's key in the search order: least utilised first, which
// spreads pods, and then as the scenario lists them.
type standing struct {
	score float64
	index int32
}

func (h *host) standing() standing {
	cpu := float64(h.used.CPUMilli) / float64(max(h.spec.CPUMilli, 1))
	memory := float64(h.used.MemoryMiB) / float64(max(h.spec.MemoryMiB, 1))
	return standing{cpu + memory, h.index}
}

// A cluster is the nodes: a search order, and the cache that predicates read.
type cluster struct {
	calc     *resources.Calc
	cache    *nodes.Cache
	hosts    []host
	order    *btree.BTreeG[standing] // nil until rank is called
	capacity Size                    // of the nodes that are present

	// The search under way. Its callbacks are bound once, so it allocates nothing.
	seeking *pod
	view    nodes.View
	found   *host
	session func(nodes.View)
	visit   func(standing) bool
}

func newCluster(calc *resources.Calc, cache *nodes.Cache, size int) *cluster {
	c := &cluster{calc: calc, cache: cache, hosts: make([]host, 0, size)}
	c.visit = c.consider
	c.session = func(v nodes.View) {
		c.view = v
		c.order.Ascend(c.visit)
	}
	return c
}

func (c *cluster) add(spec *NodeSpec, size resources.Ref) {
	c.hosts = append(c.hosts, host{spec: spec, free: c.calc.Table.New(), index: int32(len(c.hosts))})
	h := &c.hosts[len(c.hosts)-1]
	c.calc.Copy(h.free, size)
	c.join(h)
}

// rank builds the search order, once the starting pods are in place.
func (c *cluster) rank() {
	c.order = btree.NewG(16, func(a, b standing) bool { return a.score < b.score || a.score == b.score && a.index < b.index })
	for i := range c.hosts {
		c.order.ReplaceOrInsert(c.hosts[i].standing())
	}
}

func (c *cluster) join(h *host) {
	c.cache.SetNode(h.spec.Name, nodes.Labels{Rack: h.index / rackSize, Model: h.spec.Model})
	c.capacity.add(1, h.spec.Size)
	if c.order != nil {
		c.order.ReplaceOrInsert(h.standing())
	}
}

// leave takes a host that has no pods out of the cluster.
func (c *cluster) leave(h *host) {
	c.capacity.add(-1, h.spec.Size)
	c.order.Delete(h.standing())
}

func (c *cluster) bind(p *pod, h *host) {
	p.host, p.bound.Node = h, h.spec.Name
	c.calc.Sub(h.free, p.demand.Amount)
	c.use(h, 1, p.spec.Size)
	c.cache.SetPod(&p.bound)
}

func (c *cluster) unbind(p *pod) {
	c.calc.Add(p.host.free, p.demand.Amount)
	c.use(p.host, -1, p.spec.Size)
	c.cache.RemovePod(p.bound.Key)
	p.host = nil
}

func (c *cluster) use(h *host, sign int64, size Size) {
	before := h.standing()
	h.used.add(sign, size)
	if c.order != nil {
		c.order.Delete(before)
		c.order.ReplaceOrInsert(h.standing())
	}
}

// search returns the first host in order that has room and passes the predicates.
func (c *cluster) search(p *pod) *host {
	c.seeking, c.found = p, nil
	c.cache.Read(c.session)
	return c.found
}

func (c *cluster) consider(candidate standing) (more bool) {
	h, p := &c.hosts[candidate.index], c.seeking
	if c.calc.FitIn(h.free, p.demand.Amount) && passes(c.view, p.spec, h.spec.Name) {
		c.found = h
	}
	return c.found == nil
}

// passes runs the predicates for one pod and candidate node. As in Kubernetes,
// each such pair that gets past the node selector fetches all three lists.
func passes(v nodes.View, p *PodSpec, candidate string) bool {
	node := v.Node(candidate)
	if len(p.Models) > 0 && !slices.Contains(p.Models, node.Model) {
		return false
	}
	// A pod with required anti-affinity keeps its service out of its rack.
	for _, n := range v.List(nodes.WithRequiredAntiAffinity) {
		if n.Rack == node.Rack && slices.ContainsFunc(n.Pods[nodes.WithRequiredAntiAffinity],
			func(other *nodes.Pod) bool { return other.Service == p.Service }) {
			return false
		}
	}
	// A pod with affinity terms avoids a rack that has over its share of them.
	withAffinity, inRack := v.List(nodes.WithAffinity), 0
	for _, n := range withAffinity {
		if n.Rack == node.Rack {
			inRack++
		}
	}
	share := len(withAffinity)*rackSize/len(v.List(nodes.All)) + 1
	return p.Terms == 0 || inRack <= share
}
