package resources

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
)

// MaxTypes is how many types a Registry holds: one bit of a word for each.
const MaxTypes = 64

// A Registry numbers type names on first use. It only ever appends, so a value
// made earlier stays valid, and it is safe for concurrent use.
type Registry struct {
	registering sync.Mutex
	current     atomic.Pointer[typeNames]
	count       atomic.Int64
}

// typeNames is one immutable state of a Registry.
type typeNames struct {
	names  []string
	index  map[string]int
	byName []int // indexes in order of name
}

// NewRegistry returns a registry that knows Memory and CPU.
func NewRegistry() *Registry {
	r := new(Registry)
	r.publish([]string{Memory, CPU})
	return r
}

func (r *Registry) publish(names []string) {
	next := &typeNames{names: names, index: make(map[string]int, len(names))}
	for i, name := range names {
		next.index[name] = i
	}
	for _, name := range slices.Sorted(maps.Keys(next.index)) {
		next.byName = append(next.byName, next.index[name])
	}
	// The count goes first: whoever learns an index finds it counted.
	r.count.Store(int64(len(names)))
	r.current.Store(next)
}

// indexOf returns the number of a type, registering it if it is new.
func (r *Registry) indexOf(name string) (int, error) {
	if i, ok := r.current.Load().index[name]; ok {
		return i, nil
	}
	r.registering.Lock()
	defer r.registering.Unlock()
	known := r.current.Load()
	if i, ok := known.index[name]; ok {
		return i, nil
	}
	if len(known.names) == MaxTypes {
		return 0, fmt.Errorf("resource type %q is one too many: use at most %d types", name, MaxTypes)
	}
	r.publish(append(slices.Clip(known.names), name))
	return len(known.names), nil
}

// amounts lists the defined cells in order of name.
func (r *Registry) amounts(cells []int64, defined uint64) []Amount {
	known, amounts := r.current.Load(), []Amount{}
	for _, i := range known.byName {
		if has(defined, i) {
			amounts = append(amounts, Amount{known.names[i], cells[i]})
		}
	}
	return amounts
}

// appendText appends the string form of the defined cells.
func (r *Registry) appendText(buf []byte, cells []int64, defined uint64) []byte {
	known := r.current.Load()
	buf = append(buf, '{')
	for _, i := range known.byName {
		if has(defined, i) {
			buf = appendAmount(buf, known.names[i], cells[i])
		}
	}
	return closeText(buf)
}

func has(defined uint64, i int) bool { return defined>>(i&(MaxTypes-1))&1 != 0 }
