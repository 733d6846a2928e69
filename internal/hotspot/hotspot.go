// Package hotspot says why two sides differ, and where each spends its time. It compares their
// profiles per operation, and joins that to what the compiler and the counts say exactly. It names the
// user's own functions, and saves the profiles and their flame graphs. It is the only importer of pprof.
package hotspot

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/montanaflynn/stats"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/system/outline"
)

// Side is what was captured for one entry of a group.
type Side struct {
	Entry    *record.Entry
	Captures []record.Capture
	// CPUNanos is the CPU ns/op of the timed samples. CPU profiles give only
	// shares of it, because the kernel may deliver fewer signals than were
	// asked for. At 0 the profiles' own total is used.
	CPUNanos float64
	// Nanos is its measured ns/op, or 0 if there is none.
	Nanos float64
	// Root is the folder of the user's code as it was compiled: a checkout, a
	// module or GOROOT/src.
	Root string
	// Touched reports whether the patch edited any of the given lines of a
	// file, which is relative to Root. It is nil in a ranking.
	Touched func(file string, first, last int) bool
	// Changed lists the units whose row is worse or better.
	Changed []metric.Unit
	// Ran has the functions whose compiled code differs and that it runs with the timer on, and RanBefore those that only its set-up runs.
	Ran, RanBefore []Alteration
	// Work is how often each function and loop runs for one operation: NaN if that varies. It is nil if it was not counted.
	Work map[outline.Place]float64
}

// An Alteration is a function whose compiled code differs.
type Alteration struct {
	record.Change
	Remarks  []record.Remark
	Assembly func() (base, head []record.Line)
}

// subject is a side with its captures read.
type subject struct {
	Side
	tree   *tree
	traces map[record.ProfileKind]*trace
	// allocs is the measured allocs/op, or 0 where there is none.
	allocs float64
	// retained is the measured retained-B/op.
	retained float64
}

var kinds = []record.ProfileKind{record.CPU, record.Heap, record.Kept, record.Block, record.Mutex}

// Explain saves the sides' profiles and flame graphs in the run folder dir,
// and sets the Profiles and Causes of their entries. The baseline comes first,
// and may be alone.
func Explain(dir string, g *record.Group, sides []Side) error {
	subjects := make([]*subject, len(sides))
	for i, side := range sides {
		s, err := readSide(g, side)
		if err != nil {
			return err
		}
		subjects[i] = s
	}
	ops := commonOps(subjects)
	for _, s := range subjects {
		s.Entry.Profiles, s.Entry.Causes, s.Entry.Hotspots = nil, nil, s.hotspots()
		if s != subjects[0] {
			s.Entry.Causes = causes(subjects[0], s)
		}
		if err := s.save(dir, g, subjects[0], ops); err != nil {
			return fmt.Errorf("cannot save the profiles of %s: %w; free some space, or pass -no-profile", g.Name, err)
		}
	}
	return nil
}

func readSide(g *record.Group, side Side) (*subject, error) {
	s := &subject{Side: side, tree: newTree(side.Root, g.Package), traces: map[record.ProfileKind]*trace{}}
	if allocs, err := stats.Median(g.Values(side.Entry, metric.Allocs)); err == nil {
		s.allocs = allocs
	}
	if retained, err := stats.Median(g.Values(side.Entry, metric.Retained)); err == nil {
		s.retained = retained
	}
	for _, c := range side.Captures {
		if s.traces[c.Kind] == nil {
			s.traces[c.Kind] = &trace{kind: c.Kind}
		}
		if err := s.traces[c.Kind].add(c, s.tree); err != nil {
			return nil, fmt.Errorf("cannot read the %s profile of %s: %w; pass -no-profile to do without", c.Kind, g.Name, err)
		}
	}
	for _, t := range s.traces {
		t.toPerOperation(side.CPUNanos)
	}
	return s, nil
}

// commonOps is a power of ten large enough that rounding to pprof's integers
// loses no sample, and small enough that no total overflows them.
func commonOps(subjects []*subject) int64 {
	most, largest := 1.0, 1.0
	for _, s := range subjects {
		for _, t := range s.traces {
			most, largest = max(most, float64(t.ops)), max(largest, t.total(amount))
		}
	}
	return int64(math.Pow10(int(max(0, min(math.Ceil(math.Log10(most)), 17-math.Ceil(math.Log10(largest)))))))
}

func (s *subject) save(dir string, g *record.Group, base *subject, ops int64) error {
	// The ID makes it unique, so the name needs no hash.
	stem, _, _ := strings.Cut(record.FileName(g.Name), ".")
	folder := fmt.Sprintf("%d-%.40s", g.ID, stem)
	side := record.FileName(cmp.Or(s.Entry.Side, "all"))
	for _, kind := range kinds {
		t := s.traces[kind]
		if t == nil {
			continue
		}
		name := path.Join(folder, side+"."+string(kind))
		saved := record.Profile{Kind: kind, Path: "profiles/" + name + ".pprof", Ops: ops}
		var data bytes.Buffer
		if err := t.export(ops).Write(&data); err != nil {
			return err
		}
		if err := writeFile(dir, saved.Path, data.Bytes()); err != nil {
			return err
		}
		f := flame{title: g.Name + " " + s.Entry.Side, headName: s.Entry.Side, baseName: base.Entry.Side, head: t, column: amount, ops: ops}
		if s != base && base.traces[kind] != nil {
			f.title, f.base = f.title+" vs "+base.Entry.Side, base.traces[kind]
		}
		if kind == record.Heap && slices.Contains(s.Changed, metric.Allocs) && !slices.Contains(s.Changed, metric.Bytes) {
			f.column = count
		}
		if page, err := f.render(); err != nil {
			g.Note("no flame graph: " + err.Error())
		} else if page != nil {
			saved.Flame = "flames/" + name + ".html"
			if err := writeFile(dir, saved.Flame, page); err != nil {
				return err
			}
		}
		s.Entry.Profiles = append(s.Entry.Profiles, saved)
	}
	return nil
}

func writeFile(dir, name string, data []byte) error {
	file := filepath.Join(dir, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o666)
}
