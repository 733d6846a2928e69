package record

import "github.com/benchrun/benchrun/internal/metric"

// ProfileKind is what a profile counts.
type ProfileKind string

// The kinds of profile.
const (
	CPU   ProfileKind = "cpu"
	Heap  ProfileKind = "heap"
	Block ProfileKind = "block"
	Mutex ProfileKind = "mutex"
	// Kept is the heap that is still live half way through a call.
	Kept ProfileKind = "retained"
	// Count is how often each function and loop runs. It is not saved.
	Count ProfileKind = "count"
)

// Capture is the raw pprof file of one process, before it is saved as a Profile.
type Capture struct {
	Kind ProfileKind
	Path string
	// N is the number of operations in it.
	N int
}

// Profile is a saved pprof file. Paths have slashes and are relative to the run folder.
type Profile struct {
	Kind ProfileKind `json:"kind"`
	Path string      `json:"path"`
	// Ops is the number of operations that the file's figures stand for. It is
	// the same for all sides of a group, so that -diff_base compares like with like.
	Ops int64 `json:"ops"`
	// Flame is pprof's flame graph page: of the profile itself for the
	// baseline, and of the difference from the baseline for other sides.
	Flame string `json:"flame,omitempty"`
}

// Cause is a function of the user's that explains part of a difference.
type Cause struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	// Delta is head less base, per operation, in Unit.
	Delta float64     `json:"delta"`
	Unit  metric.Unit `json:"unit"`
	// Profile is the kind of profile that showed it.
	Profile ProfileKind `json:"profile"`
	// Touched marks a function that the patch edited.
	Touched bool `json:"touched,omitempty"`
	// Source is the text of Line.
	Source string `json:"source,omitempty"`
	// Compiler is what the compiler decided differently there, and Loop how one of its loops now runs.
	Compiler []string `json:"compiler,omitempty"`
	Loop     string   `json:"loop,omitempty"`
	// Estimated marks a Delta that is below the profile's noise. It is then the function's share of what no other explains.
	Estimated bool     `json:"estimated,omitempty"`
	Listing   *Listing `json:"listing,omitempty"`
}

// A Listing is the code of a cause, as numbered lines.
type Listing struct {
	Source string `json:"source"`
	// Before and After are assembly, from where the two first differ. Both are "" if they do not.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// A Hotspot is a line of the user's, and what it costs with all that it calls outside their code.
type Hotspot struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	// Value is per operation, and Share its part of the whole.
	Value  float64     `json:"value"`
	Unit   metric.Unit `json:"unit"`
	Share  float64     `json:"share"`
	Source string      `json:"source,omitempty"`
	// Callers are the user's lines that lead to most of the function's cost, largest first.
	Callers []Caller `json:"callers,omitempty"`
}

// A Caller is a line that calls a hotspot's function. Share is its part of that function's cost.
type Caller struct {
	Function string  `json:"function"`
	File     string  `json:"file"`
	Line     int     `json:"line"`
	Share    float64 `json:"share"`
}
