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
}
