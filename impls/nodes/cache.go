package nodes

import (
	"slices"
	"sync"
)

// A Cache holds what every design needs (nodes by name, their pods and a lock)
// around one Lister. It is safe for concurrent use.
type Cache struct {
	lock    sync.RWMutex
	lister  Lister
	byName  map[string]*Node
	pods    map[string]*Pod
	orphans map[string][]*Pod // by the name of the missing node
	retired []*Node           // records to reuse, with their ids
}

// New returns an empty cache.
func New(design Constructor) *Cache {
	byName := map[string]*Node{}
	return &Cache{lister: design(byName), byName: byName, pods: map[string]*Pod{}, orphans: map[string][]*Pod{}}
}

// Read calls reader with a consistent view. The reader must not use the cache.
func (c *Cache) Read(reader func(View)) {
	c.lock.RLock()
	defer c.lock.RUnlock()
	reader(c.lister.Open())
}

// SetNode updates a node, or adds it and adopts the pods that wait for it.
func (c *Cache) SetNode(name string, labels Labels) {
	c.lock.Lock()
	defer c.lock.Unlock()
	if n := c.byName[name]; n != nil {
		n.Labels = labels
		c.lister.Updated(n)
		return
	}
	n := c.newRecord()
	n.Name, n.Labels = name, labels
	c.byName[name] = n
	c.lister.Joined(n)
	for _, p := range c.orphans[name] {
		c.attach(n, p)
	}
	delete(c.orphans, name)
}

func (c *Cache) newRecord() *Node {
	last := len(c.retired) - 1
	if last < 0 {
		return &Node{id: len(c.byName)}
	}
	n := c.retired[last]
	c.retired = c.retired[:last]
	return n
}

// RemoveNode drops a node, if it is known. Its confirmed pods wait for it to
// come back. The assumed ones are dropped and returned, to be placed again.
func (c *Cache) RemoveNode(name string) (unplaced []*Pod) {
	c.lock.Lock()
	defer c.lock.Unlock()
	n := c.byName[name]
	if n == nil {
		return nil
	}
	for len(n.Pods[All]) > 0 {
		p := n.Pods[All][0]
		c.detach(n, p)
		if p.Assumed {
			delete(c.pods, p.Key)
			unplaced = append(unplaced, p)
		} else {
			c.orphans[name] = append(c.orphans[name], p)
		}
	}
	delete(c.byName, name)
	c.lister.Left(n)
	c.retired = append(c.retired, n)
	return unplaced
}

// SetPod adds a pod, replacing any that has its key. A pod whose node is
// unknown waits for that node.
func (c *Cache) SetPod(p *Pod) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.dropPod(p.Key)
	c.pods[p.Key] = p
	if n := c.byName[p.Node]; n != nil {
		c.attach(n, p)
	} else {
		c.orphans[p.Node] = append(c.orphans[p.Node], p)
	}
}

// RemovePod drops a pod, if it is known.
func (c *Cache) RemovePod(key string) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.dropPod(key)
}

func (c *Cache) dropPod(key string) {
	p := c.pods[key]
	if p == nil {
		return
	}
	delete(c.pods, key)
	if n := c.byName[p.Node]; n != nil {
		c.detach(n, p)
	} else if c.orphans[p.Node] = without(c.orphans[p.Node], p); len(c.orphans[p.Node]) == 0 {
		delete(c.orphans, p.Node)
	}
}

func (c *Cache) attach(n *Node, p *Pod) {
	for list := range p.Terms.narrowest() + 1 {
		n.Pods[list] = append(n.Pods[list], p)
	}
	c.lister.PodAdded(n, p)
}

func (c *Cache) detach(n *Node, p *Pod) {
	for list := range p.Terms.narrowest() + 1 {
		n.Pods[list] = without(n.Pods[list], p)
	}
	c.lister.PodRemoved(n, p)
}

func without(pods []*Pod, p *Pod) []*Pod {
	last := len(pods) - 1
	pods[slices.Index(pods, p)] = pods[last]
	pods[last] = nil
	return pods[:last]
}
