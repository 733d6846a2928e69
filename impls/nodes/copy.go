package nodes

// copier is the design before YUNIKORN-1746: every call copies the map.
type copier struct{ records }

// records serves single nodes, and whole lists the slow way, from a map.
type records map[string]*Node

func (r records) Node(name string) *Node { return r[name] }

func (r records) appendList(nodes []*Node, list Kind) []*Node {
	if list == All && cap(nodes) < len(r) {
		nodes = make([]*Node, 0, len(r))
	}
	for _, n := range r {
		if n.on(list) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func newCopy(byName map[string]*Node) Lister { return copier{byName} }

func (copier) Joined(*Node)             {}
func (copier) Updated(*Node)            {}
func (copier) Left(*Node)               {}
func (copier) PodAdded(*Node, *Pod)     {}
func (copier) PodRemoved(*Node, *Pod)   {}
func (c copier) Open() View             { return c }
func (c copier) List(list Kind) []*Node { return c.appendList(nil, list) }
