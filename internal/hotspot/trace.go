package hotspot

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/benchrun/benchrun/internal/record"
)

// Every kind of profile has two columns.
const (
	// count is samples, objects or contentions.
	count = iota
	// amount is nanoseconds or bytes.
	amount
)

// columnsOf names the columns as the runtime does.
func columnsOf(kind record.ProfileKind) []*profile.ValueType {
	switch kind {
	case record.CPU:
		return []*profile.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}}
	case record.Kept:
		return []*profile.ValueType{{Type: "inuse_objects", Unit: "count"}, {Type: "inuse_space", Unit: "bytes"}}
	case record.Heap:
		return []*profile.ValueType{{Type: "alloc_objects", Unit: "count"}, {Type: "alloc_space", Unit: "bytes"}}
	}
	return []*profile.ValueType{{Type: "contentions", Unit: "count"}, {Type: "delay", Unit: "nanoseconds"}}
}

// frame is one call, inlined or not. It holds no path of this machine.
type frame struct {
	function, file string
	line           int
	// user marks the user's own code, whose file is relative to the root.
	user bool
}

// stack is one sample of a capture.
type stack struct {
	// frames has the leaf first.
	frames []*frame
	// owner is the user's frame nearest the leaf, if there is one.
	owner  *frame
	values [2]float64
	// draws is the number of random observations behind values, or 0 if they are exact.
	draws float64
	// tiny marks heap blocks of the size into which the runtime packs small objects.
	tiny    bool
	capture int
}

// trace is all of one side's captures of one kind.
type trace struct {
	kind     record.ProfileKind
	stacks   []stack
	ops      int64
	captures int
}

func readProfile(path string) (*profile.Profile, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return profile.ParseData(data)
}

func (t *trace) add(c record.Capture, tree *tree) error {
	if c.N <= 0 {
		return errors.New("it covers no operations")
	}
	p, err := readProfile(c.Path)
	if err != nil {
		return err
	}
	var columns [2]int
	for i, want := range columnsOf(t.kind) {
		if columns[i] = slices.IndexFunc(p.SampleType, func(v *profile.ValueType) bool { return v.Type == want.Type }); columns[i] < 0 {
			return fmt.Errorf("it has no %s column", want.Type)
		}
	}
	frames := tree.framesOf(p)
	for _, sample := range p.Sample {
		if sample.Value[columns[count]] <= 0 || sample.HasLabel("benchrun", "untimed") {
			continue
		}
		s := stack{capture: t.captures, values: [2]float64{float64(sample.Value[columns[count]]), float64(sample.Value[columns[amount]])}}
		s.frames = make([]*frame, 0, len(sample.Location)+2)
		for _, location := range sample.Location {
			s.frames = append(s.frames, frames[location]...)
		}
		if !s.findOwner(t.kind) {
			continue
		}
		s.frames = slices.DeleteFunc(s.frames, isHook)
		switch {
		case t.kind == record.Kept:
		case t.kind != record.Heap:
			s.draws = s.values[count]
		case p.Period > 1:
			s.draws = max(1, min(s.values[count], s.values[amount]/float64(p.Period)))
		default:
			s.tiny = s.values[amount] == tinyBlock*s.values[count]
		}
		t.stacks = append(t.stacks, s)
	}
	t.ops += int64(c.N)
	t.captures++
	return nil
}

// findOwner sets the owner, and reports whether the sample is the benchmark's
// work rather than that of start-up, the hook or the profiler.
func (s *stack) findOwner(kind record.ProfileKind) bool {
	for _, f := range s.frames {
		switch {
		case strings.HasPrefix(f.function, "runtime.doInit"):
			return false
		case s.owner != nil:
		case f.user:
			s.owner = f
		case isHook(f) || strings.HasPrefix(f.function, "runtime/pprof."):
			return false
		case kind == record.Block && strings.HasPrefix(f.function, "testing."):
			// Package testing waits for the benchmark for as long as it runs.
			return false
		}
	}
	return true
}

// isHook reports whether f belongs to benchrun's overlay on package testing.
func isHook(f *frame) bool {
	return strings.HasPrefix(f.function, "testing") && strings.Contains(f.function, ".benchrun")
}

// toPerOperation scales the values, once all captures are in.
func (t *trace) toPerOperation(cpuNanos float64) {
	scale := [2]float64{1 / float64(t.ops), 1 / float64(t.ops)}
	if total := t.total(amount); t.kind == record.CPU && cpuNanos > 0 && total > 0 {
		scale[amount] = cpuNanos / total
	}
	for i := range t.stacks {
		t.stacks[i].values[count] *= scale[count]
		t.stacks[i].values[amount] *= scale[amount]
	}
}

func (t *trace) total(column int) float64 {
	sum := 0.0
	for i := range t.stacks {
		sum += t.stacks[i].values[column]
	}
	return sum
}

// export gives the trace as a profile of ops operations. It has no addresses
// or inlining, so that stacks match between link layouts and between sides.
func (t *trace) export(ops int64) *profile.Profile {
	columns := columnsOf(t.kind)
	// The flags tell pprof that it needs no binary.
	mapping := &profile.Mapping{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true}
	p := &profile.Profile{
		SampleType: columns, DefaultSampleType: columns[amount].Type,
		PeriodType: columns[amount], Period: 1,
		Mapping:  []*profile.Mapping{mapping},
		Comments: []string{fmt.Sprintf("scaled to %d operations", ops)},
	}
	locations := map[*frame]*profile.Location{}
	for _, s := range t.stacks {
		sample := &profile.Sample{Location: make([]*profile.Location, len(s.frames))}
		for _, v := range s.values {
			sample.Value = append(sample.Value, int64(math.Round(v*float64(ops))))
		}
		for i, f := range s.frames {
			location := locations[f]
			if location == nil {
				id := uint64(len(locations) + 1)
				function := &profile.Function{ID: id, Name: f.function, Filename: f.file}
				location = &profile.Location{ID: id, Mapping: mapping, Line: []profile.Line{{Function: function, Line: int64(f.line)}}}
				locations[f] = location
				p.Function, p.Location = append(p.Function, function), append(p.Location, location)
			}
			sample.Location[i] = location
		}
		p.Sample = append(p.Sample, sample)
	}
	return p.Compact()
}
