package saved

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/benchrun/benchrun/internal/record"
)

// match is one benchmark in both files. A file that has no result for it has a nil series.
type match struct {
	benchmark
	series [2]*series
	procs  [2]int
	states [2]record.State
}

// matchFiles pairs the files' benchmarks, in the old file's order and then the new one's.
func matchFiles(files [2]*file) []*match {
	files[0].adoptPackage(files[1])
	files[1].adoptPackage(files[0])
	suffixes := procsSuffixes(files)
	// A stem that one file has at several GOMAXPROCS came from a -cpu list.
	listed := map[benchmark]bool{}
	if len(suffixes) > 0 {
		for _, f := range files {
			seen := make(map[benchmark]bool, len(f.series))
			for _, s := range f.series {
				stem, _ := f.stemOf(s.benchmark, suffixes)
				if seen[stem] {
					listed[stem] = true
				}
				seen[stem] = true
			}
		}
	}
	var matches []*match
	byName := make(map[benchmark]*match, len(files[0].series))
	for side, f := range files {
		for _, s := range f.series {
			stem, procs := f.stemOf(s.benchmark, suffixes)
			key := stem
			if listed[stem] {
				key.name += "/cpu=" + strconv.Itoa(procs)
			}
			for byName[key] != nil && byName[key].series[side] != nil {
				key.name += "#01"
			}
			m := byName[key]
			if m == nil {
				m = &match{benchmark: key}
				byName[key], matches = m, append(matches, m)
			}
			m.series[side], m.procs[side] = s, procs
			for i, f := range files {
				// go test leaves the suffix off a benchmark that ends in its first call.
				m.states[i] = cmp.Or(m.states[i], f.states[s.benchmark], f.stateOf(stem, f.byName[s.benchmark] == nil))
			}
		}
	}
	return matches
}

// stateOf says whether b failed or was skipped. One that has no results shares the fate of its parents.
func (f *file) stateOf(b benchmark, inherit bool) record.State {
	for len(f.states) > 0 {
		parent, _, nested := strings.CutLast(b.name, "/")
		if state := f.states[b]; state != "" || !inherit || !nested {
			return state
		}
		b.name = parent
	}
	return ""
}

// adoptPackage gives a file whose header was cut off the package of the other, if that has just one.
func (f *file) adoptPackage(other *file) {
	pkg := other.series[0].pkg
	if pkg == "" || !f.allIn("") || !other.allIn(pkg) {
		return
	}
	clear(f.byName)
	for _, s := range f.series {
		s.pkg = pkg
		f.byName[s.benchmark] = s
	}
	for b, state := range f.states {
		f.states[benchmark{pkg, b.name}] = state
	}
}

func (f *file) allIn(pkg string) bool {
	for _, s := range f.series {
		if s.pkg != pkg {
			return false
		}
	}
	return true
}

// cutSuffix splits off a trailing -N, and gives 0 where there is none.
func cutSuffix(name string) (string, int) {
	stem, suffix, _ := strings.CutLast(name, "-")
	if n, err := strconv.Atoi(suffix); err == nil && n > 1 && suffix[0] > '0' {
		return stem, n
	}
	return name, 0
}

// procsSuffixes finds the values of GOMAXPROCS in the files. At 1 go test adds
// no suffix, and a name such as Sort/size-8 only looks as if it had one. So a
// suffix counts if a function's own name has it, which cannot hold a dash, or
// if every name has it.
func procsSuffixes(files [2]*file) map[int]bool {
	suffixes := map[int]bool{}
	var uniform [2]int
	shared := false
	for side, f := range files {
		_, uniform[side] = cutSuffix(f.series[0].name)
		for _, s := range f.series {
			stem, n := cutSuffix(s.name)
			if n > 0 && !strings.Contains(stem, "/") {
				suffixes[n] = true
			}
			if n != uniform[side] {
				uniform[side] = 0
			}
			shared = shared || files[1-side].byName[s.benchmark] != nil
		}
	}
	for _, n := range uniform {
		if n > 0 && (uniform[0] == uniform[1] || !shared) {
			suffixes[n] = true
		}
	}
	return suffixes
}

// stemOf returns b without its GOMAXPROCS suffix, and the GOMAXPROCS.
func (f *file) stemOf(b benchmark, suffixes map[int]bool) (benchmark, int) {
	stem, n := cutSuffix(b.name)
	// Under -cpu=1,4, Sort/size-4 is whole if Sort/size-4-4 is there too.
	if !suffixes[n] || strings.Contains(stem, "/") && f.byName[benchmark{b.pkg, b.name + b.name[len(stem):]}] != nil {
		return b, 1
	}
	return benchmark{b.pkg, stem}, n
}

func (m *match) group(id int) *record.Group {
	g := &record.Group{ID: id, Package: m.pkg, Name: m.name, Procs: cmp.Or(m.procs[1], m.procs[0]), Method: record.Saved}
	for side, s := range m.series {
		e := &record.Entry{State: cmp.Or(m.states[side], record.Absent)}
		if s != nil {
			e = &s.entry
			if samples, _ := e.Columns.Size(); m.states[side] == record.Failed {
				e.State = record.Failed
			} else if samples == 0 {
				// A benchmark that skips after its first call prints 0 iterations and NaN.
				e.State = record.Skipped
			}
			if s.unusable > 0 {
				g.Note(fmt.Sprintf("%d of the lines at %s had 0 iterations, NaN or Inf; those figures are left out", s.unusable, sides[side]))
			}
		}
		e.Side = sides[side]
		g.Entries = append(g.Entries, e)
	}
	return g
}

// clash says how the machines behind a comparison differ, or "".
func (m *match) clash() string {
	base, head := m.series[0], m.series[1]
	if base == nil || head == nil {
		return ""
	}
	for _, pair := range [][2]*machine{{base.machine, head.machine}, {base.machine, base.other}, {head.machine, head.other}} {
		if pair[1] != nil && pair[0].differs(pair[1]) {
			return pair[0].String() + " and " + pair[1].String()
		}
	}
	if m.procs[0] != m.procs[1] {
		return fmt.Sprintf("GOMAXPROCS %d and %d", m.procs[0], m.procs[1])
	}
	return ""
}

func (m *machine) differs(other *machine) bool {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	return differ(m.os, other.os) || differ(m.arch, other.arch) || differ(m.cpu, other.cpu)
}

func (m *machine) String() string {
	return strings.Trim(m.cpu+" "+m.os+"/"+m.arch, " /")
}
