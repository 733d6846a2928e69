package nodes

import (
	"sync"
	"sync/atomic"
)

// snapshot is kube-scheduler's design. A change stamps its node with a rising
// generation and moves it to the front of a linked list. A session begins by
// copying the nodes that are newer than the snapshot, and rebuilds a list only
// if its membership changed. Readers see the copies.
type snapshot struct {
	byName     map[string]*Node
	entries    []*stamped // by node id
	front      *stamped
	generation uint64

	refreshing sync.Mutex
	copied     atomic.Uint64 // the generation that the copies are of
	lists      [kinds][]*Node
}

type stamped struct {
	listed       [kinds]bool
	copy         Node
	live         *Node // nil once the node has left
	generation   uint64
	newer, older *stamped
}

func newSnapshot(byName map[string]*Node) Lister { return &snapshot{byName: byName} }

func (s *snapshot) Joined(n *Node) {
	if n.id == len(s.entries) {
		s.entries = append(s.entries, new(stamped))
	}
	// The id may have been another node's.
	s.stamp(n).live, s.entries[n.id].listed[All] = n, false
}

func (s *snapshot) Left(n *Node)               { s.stamp(n).live = nil }
func (s *snapshot) Updated(n *Node)            { s.stamp(n) }
func (s *snapshot) PodAdded(n *Node, _ *Pod)   { s.stamp(n) }
func (s *snapshot) PodRemoved(n *Node, _ *Pod) { s.stamp(n) }

func (s *snapshot) stamp(n *Node) *stamped {
	e := s.entries[n.id]
	s.generation++
	e.generation = s.generation
	if e == s.front {
		return e
	}
	if e.newer != nil {
		e.newer.older = e.older
	}
	if e.older != nil {
		e.older.newer = e.newer
	}
	if s.front != nil {
		s.front.newer = e
	}
	e.newer, e.older, s.front = nil, s.front, e
	return e
}

func (s *snapshot) Open() View {
	if s.copied.Load() != s.generation {
		s.refresh()
	}
	return s
}

func (s *snapshot) refresh() {
	s.refreshing.Lock()
	defer s.refreshing.Unlock()
	var changed [kinds]bool
	for e, copied := s.front, s.copied.Load(); e != nil && e.generation > copied; e = e.older {
		changed[All] = changed[All] || e.live == nil
		for list := range kinds {
			listed := e.live != nil && e.live.on(list)
			changed[list] = changed[list] || listed != e.listed[list]
			e.listed[list] = listed
		}
		if e.live != nil {
			e.copy.Name, e.copy.Labels = e.live.Name, e.live.Labels
			for list, pods := range &e.live.Pods {
				e.copy.Pods[list] = append(e.copy.Pods[list][:0], pods...)
			}
		}
	}
	for list := range kinds {
		if changed[list] {
			s.rebuild(list)
		}
	}
	s.copied.Store(s.generation)
}

func (s *snapshot) rebuild(list Kind) {
	nodes := s.lists[list][:0]
	for _, e := range s.entries {
		if e.listed[list] {
			nodes = append(nodes, &e.copy)
		}
	}
	s.lists[list] = nodes
}

func (s *snapshot) List(list Kind) []*Node { return shared(s.lists[list]) }

func (s *snapshot) Node(name string) *Node {
	if n := s.byName[name]; n != nil {
		return &s.entries[n.id].copy
	}
	return nil
}
