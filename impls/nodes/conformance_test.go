package nodes

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/benchrun/benchrun/family"
)

type checker = family.Checker

// lists is the three lists, each as its sorted entries.
type lists [kinds]string

func listsOf(v View, describe func(*Node) string) (l lists) {
	for list := range kinds {
		var entries []string
		for _, n := range v.List(list) {
			entries = append(entries, describe(n))
		}
		l[list] = joinSorted(entries)
	}
	return l
}

func joinSorted(entries []string) string {
	slices.Sort(entries)
	return strings.Join(entries, " ")
}

func name(n *Node) string { return n.Name }

func contents(n *Node) string {
	var pods []string
	for _, p := range n.Pods[All] {
		pods = append(pods, p.Key)
	}
	return fmt.Sprintf("%s@%d[%s]", n.Name, n.Rack, joinSorted(pods))
}

// onAB checks a rule on a cache of nodes a and b whose lists have been read.
func onAB(rule string, check func(c *checker, cache *Cache, expect func(...string))) family.Rule[Constructor] {
	return family.Rule[Constructor]{Name: rule, Check: func(c *checker, design Constructor) {
		cache := New(design)
		expect := func(names ...string) {
			var want lists
			copy(want[:], names)
			cache.Read(func(v View) { c.Equal("lists", listsOf(v, name), want) })
		}
		expect()
		cache.SetNode("a", Labels{})
		cache.SetNode("b", Labels{})
		expect("a b")
		check(c, cache, expect)
	}}
}

var rules = []family.Rule[Constructor]{
	onAB("nodes leave, and unknown ones are ignored", func(c *checker, cache *Cache, expect func(...string)) {
		cache.RemoveNode("a")
		cache.RemoveNode("x")
		expect("b")
		cache.Read(func(v View) { c.Equal("a is gone", v.Node("a") == nil, true) })
	}),
	onAB("an update shows", func(c *checker, cache *Cache, expect func(...string)) {
		cache.SetNode("a", Labels{Rack: 7})
		expect("a b")
		cache.Read(func(v View) { c.Equal("a", contents(v.Node("a")), "a@7[]") })
	}),
	onAB("terms choose the sub-lists", func(_ *checker, cache *Cache, expect func(...string)) {
		cache.SetPod(&Pod{Key: "p", Node: "a", Terms: PreferredAntiAffinity})
		expect("a b", "a")
		cache.SetPod(&Pod{Key: "p", Node: "a", Terms: RequiredAntiAffinity})
		expect("a b", "a", "a")
		cache.SetPod(&Pod{Key: "p", Node: "a", Terms: NodeAffinity})
		expect("a b")
	}),
	onAB("a node is listed once, until its last such pod leaves", func(_ *checker, cache *Cache, expect func(...string)) {
		cache.SetPod(&Pod{Key: "p", Node: "a", Terms: PodAffinity})
		cache.SetPod(&Pod{Key: "q", Node: "a", Terms: PodAffinity})
		expect("a b", "a")
		cache.RemovePod("p")
		expect("a b", "a")
		cache.RemovePod("q")
		expect("a b")
	}),
	onAB("confirmed pods wait for their node", func(c *checker, cache *Cache, expect func(...string)) {
		assumed := &Pod{Key: "q", Node: "a", Terms: RequiredAntiAffinity, Assumed: true}
		cache.SetPod(&Pod{Key: "p", Node: "a", Terms: PodAffinity})
		cache.SetPod(assumed)
		c.Equal("unplaced", cache.RemoveNode("a"), []*Pod{assumed})
		expect("b")
		cache.SetNode("a", Labels{})
		expect("a b", "a")
	}),
	onAB("readers' appends do not collide", func(c *checker, cache *Cache, _ func(...string)) {
		cache.SetNode("c", Labels{})
		cache.Read(func(v View) {
			first := append(v.List(All), &Node{Name: "first"})
			second := append(v.List(All), &Node{Name: "second"})
			c.Equal("appended", first[len(first)-1].Name+" "+second[len(second)-1].Name, "first second")
		})
	}),
	onAB("concurrent readers see whole changes", checkConcurrentReaders),
	{Name: "agrees with the model", Check: compareWithModel, Seeds: 8},
}

// checkConcurrentReaders moves a pod and swaps a spare node while others read.
func checkConcurrentReaders(c *checker, cache *Cache, _ func(...string)) {
	cache.SetPod(&Pod{Key: "p", Node: "a", Terms: RequiredAntiAffinity})
	var wrong atomic.Int64
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			for i := range 300 {
				cache.SetPod(&Pod{Key: "p", Node: "ab"[i%2:][:1], Terms: RequiredAntiAffinity})
				cache.SetNode("spare", Labels{})
				cache.RemoveNode("spare")
				cache.Read(func(v View) {
					l := listsOf(v, contents)
					if !strings.HasSuffix(l[1], "[p]") || l[1] != l[2] || strings.Count(l[0], "[p]") != 1 || !strings.Contains(l[0], l[1]) {
						wrong.Add(1)
					}
				})
			}
		})
	}
	all.Wait()
	c.Equal("inconsistent views", wrong.Load(), int64(0))
}

type model struct {
	racks map[string]int32
	pods  map[string]Pod
}

func (m model) lists() (l lists) {
	var entries [kinds][]string
	for node, rack := range m.racks {
		var keys []string
		var terms Terms
		for _, p := range m.pods {
			if p.Node == node {
				keys, terms = append(keys, p.Key), terms|p.Terms
			}
		}
		for list, on := range []bool{true, terms&^NodeAffinity != 0, terms&RequiredAntiAffinity != 0} {
			if on {
				entries[list] = append(entries[list], fmt.Sprintf("%s@%d[%s]", node, rack, joinSorted(keys)))
			}
		}
	}
	for list := range l {
		l[list] = joinSorted(entries[list])
	}
	return l
}

func compareWithModel(c *checker, design Constructor) {
	cache, m := New(design), model{map[string]int32{}, map[string]Pod{}}
	size, readEvery := 2+c.Rand().IntN(14), 1+c.Rand().IntN(6)
	for _, rng := range c.Steps(1000) {
		node, key := fmt.Sprint("node", rng.IntN(size)), fmt.Sprint("pod", rng.IntN(2*size))
		switch action := rng.IntN(10); {
		case action < 3:
			m.racks[node] = rng.Int32N(9)
			c.Logf("set %s in rack %d", node, m.racks[node])
			cache.SetNode(node, Labels{Rack: m.racks[node]})
		case action < 4:
			_, known := m.racks[node]
			c.Logf("remove %s", node)
			before := len(m.pods)
			delete(m.racks, node)
			maps.DeleteFunc(m.pods, func(_ string, p Pod) bool { return known && p.Node == node && p.Assumed })
			c.Equal("unplaced pods", len(cache.RemoveNode(node)), before-len(m.pods))
		case action < 8:
			p := Pod{Key: key, Node: node, Terms: Terms(rng.IntN(16) & rng.IntN(16)), Assumed: rng.IntN(3) == 0}
			c.Logf("set %+v", p)
			m.pods[key] = p
			cache.SetPod(&p)
		default:
			c.Logf("remove %s", key)
			delete(m.pods, key)
			cache.RemovePod(key)
		}
		if rng.IntN(readEvery) == 0 {
			cache.Read(func(v View) {
				_, known := m.racks[node]
				c.Equal("node is known", v.Node(node) != nil, known)
				c.Equal("lists", listsOf(v, contents), m.lists())
			})
		}
	}
}

var suite = family.Family[Constructor]{Variants: Variants, Rules: rules}

func TestVariantsConform(t *testing.T) { suite.Test(t) }

type missesPodRemoval struct{ Lister }

func (missesPodRemoval) PodRemoved(*Node, *Pod) {}

type missesJoin struct{ Lister }

func (missesJoin) Joined(*Node) {}

func TestSuiteCatchesBrokenVariants(t *testing.T) {
	faults := family.List[Constructor]{
		{Name: "misses a pod's removal", New: func(m map[string]*Node) Lister { return missesPodRemoval{newCached(m)} }},
		{Name: "misses a join", New: func(m map[string]*Node) Lister { return missesJoin{newCached(m)} }},
	}
	for _, broken := range faults {
		if suite.Check(broken.New) == nil {
			t.Errorf("the suite passed %q", broken.Name)
		}
	}
}
