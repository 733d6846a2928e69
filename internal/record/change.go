package record

import "slices"

// A Change is a function of the user's whose compiled code is new in a head, or differs, or uses data that does.
type Change struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	// Side is the head.
	Side string `json:"head"`
	// Benchmarks are those that run it while their timer is on. It is never nil.
	Benchmarks []string `json:"benchmarks"`
	// Compiler has the texts of its remarks.
	Compiler []string `json:"compiler,omitempty"`
	// Touched marks one that the patch edited. The others changed with something that they use or inline.
	Touched bool `json:"touched,omitempty"`
}

// AddBenchmarks keeps the names sorted, and each once.
func (c *Change) AddBenchmarks(names ...string) {
	for _, name := range names {
		if i, found := slices.BinarySearch(c.Benchmarks, name); !found {
			c.Benchmarks = slices.Insert(c.Benchmarks, i, name)
		}
	}
}

// RemarkKind is what a remark is about.
type RemarkKind int

// The kinds of remark.
const (
	Inlining RemarkKind = iota
	Escape
	Bounds
	Data
)

// A Remark is a decision of the compiler's that differs between the sides.
type Remark struct {
	Kind RemarkKind
	Text string
	// Line is head's, or 0 if the remark is on the whole function.
	Line int
	// Costly is set if head has the slower of the two. It means nothing for Data.
	Costly bool
}

// A Line is a line of source, or an instruction with the number of the line that it came from.
type Line struct {
	Number int
	Text   string
}

// Texts lists what some remarks say.
func Texts(remarks []Remark) (texts []string) {
	for _, r := range remarks {
		texts = append(texts, r.Text)
	}
	return texts
}

// Unmeasured lists the changes that no benchmark runs. A shard cannot know of any, and a setting changes all code alike.
func (r *Run) Unmeasured() (changes []Change) {
	for _, c := range r.Changed {
		if len(c.Benchmarks) == 0 && r.Shard == nil && !r.Configured() {
			changes = append(changes, c)
		}
	}
	return changes
}

// addChanges takes in a shard's, which name only its own benchmarks.
func (r *Run) addChanges(changes []Change) {
	type key struct {
		side, file string
		line       int
	}
	known := map[key]int{}
	for i, c := range r.Changed {
		known[key{c.Side, c.File, c.Line}] = i
	}
	for _, c := range changes {
		if i, ok := known[key{c.Side, c.File, c.Line}]; ok {
			r.Changed[i].AddBenchmarks(c.Benchmarks...)
		} else {
			r.Changed = append(r.Changed, c)
		}
	}
}
