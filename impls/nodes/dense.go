package nodes

// dense never rebuilds: it keeps each list up to date, appending a node that
// comes and moving the last one into the place of a node that goes.
type dense struct {
	records
	lists     [kinds][]*Node
	positions [][kinds]int32 // by node id
}

func newDense(byName map[string]*Node) Lister { return &dense{records: byName} }

func (d *dense) enter(list Kind, n *Node) {
	d.positions[n.id][list] = int32(len(d.lists[list]))
	d.lists[list] = append(d.lists[list], n)
}

func (d *dense) leave(list Kind, n *Node) {
	nodes, at := d.lists[list], d.positions[n.id][list]
	last := nodes[len(nodes)-1]
	nodes[at], d.positions[last.id][list] = last, at
	d.lists[list] = nodes[:len(nodes)-1]
}

func (d *dense) Joined(n *Node) {
	if n.id == len(d.positions) {
		d.positions = append(d.positions, [kinds]int32{})
	}
	d.enter(All, n)
}

func (d *dense) PodAdded(n *Node, p *Pod) {
	for list := p.Terms.narrowest(); list > All; list-- {
		if len(n.Pods[list]) == 1 {
			d.enter(list, n)
		}
	}
}

func (d *dense) PodRemoved(n *Node, p *Pod) {
	for list := p.Terms.narrowest(); list > All; list-- {
		if len(n.Pods[list]) == 0 {
			d.leave(list, n)
		}
	}
}

func (d *dense) Left(n *Node)           { d.leave(All, n) }
func (*dense) Updated(*Node)            {}
func (d *dense) Open() View             { return d }
func (d *dense) List(list Kind) []*Node { return shared(d.lists[list]) }
