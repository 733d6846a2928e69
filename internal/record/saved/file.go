package saved

import (
	"github.com/montanaflynn/stats"

	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/system/brief"
)

const (
	// MaxBytes is the size limit of one file.
	MaxBytes = 1 << 30
	// maxUnits is the most units that one benchmark may report.
	maxUnits = 256
)

// file is what one saved output holds.
type file struct {
	name string
	// series are in the order of their first results.
	series []*series
	byName map[benchmark]*series
	// states has the benchmarks that go test reported as failed or skipped.
	states         map[benchmark]record.State
	failedPackages map[string]bool
	unitLines      []byte
	// unreadable counts results that began and never came; example is the first.
	unreadable int
	example    string

	// parser reads one line at a time from queue.
	parser *benchfmt.Reader
	queue  bytes.Buffer
	last   *series
	values []record.Value
	err    error
}

// benchmark is a name as printed, less the Benchmark prefix.
type benchmark struct{ pkg, name string }

// machine is what go test says about where it ran. Any part may be unknown.
type machine struct{ os, arch, cpu string }

// series is one file's results for one benchmark.
type series struct {
	benchmark
	entry record.Entry
	// machine is that of the first result, and other that of a later one that differs.
	machine, other *machine
	// unusable counts the lines with 0 iterations or a figure that is not a number.
	unusable int
}

func readFile(path string) (*file, error) {
	in, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w; name a file of go test -bench output", err)
	}
	defer in.Close()
	if info, err := in.Stat(); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name a file of go test -bench output, or use benchrun report for a run folder", path)
	} else if err == nil && info.Size() > MaxBytes {
		return nil, tooLarge(path)
	}
	// A pipe has no size to check first.
	limited := &io.LimitedReader{R: in, N: MaxBytes + 1}
	f, err := parse(limited, filepath.Base(path))
	switch {
	case limited.N == 0:
		return nil, tooLarge(path)
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	case len(f.series) == 0 && f.unreadable > 0:
		return nil, fmt.Errorf("%s has no readable benchmark results: %s; save the output of go test -bench unedited", path, f.example)
	case len(f.series) == 0 && f.failures() != nil:
		return nil, fmt.Errorf("%s has no benchmark results, only failures: %s; mend those and save the output again", path, brief.List(f.failures(), 10))
	case len(f.series) == 0:
		return nil, fmt.Errorf("%s has no benchmark results; save some with go test -run='^$' -bench=. -count=10 > FILE", path)
	}
	return f, nil
}

// failures names the benchmarks that failed, or else the packages.
func (f *file) failures() (names []string) {
	for b, state := range f.states {
		if state == record.Failed {
			names = append(names, "Benchmark"+b.name)
		}
	}
	if names == nil {
		return slices.Sorted(maps.Keys(f.failedPackages))
	}
	slices.Sort(names)
	return names
}

func tooLarge(path string) error {
	return fmt.Errorf("%s is over the limit of %d GiB; split it by package", path, MaxBytes>>30)
}

func parse(in io.Reader, name string) (*file, error) {
	f := &file{name: name, byName: map[benchmark]*series{}, states: map[benchmark]record.State{}, failedPackages: map[string]bool{}}
	f.parser = benchfmt.NewReader(&f.queue, name)
	plain := newStream(f, "")
	// go test -json interleaves packages, and cuts their lines into events.
	packages := map[string]*stream{}
	lines := bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, 64<<10), math.MaxInt32)
	for number := 1; f.err == nil && lines.Scan(); number++ {
		// Files that were joined each bring their own byte order mark.
		line := bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF"))
		if e, ok := asEvent(line); !ok {
			plain.read(line, number)
		} else if e.Action == "output" {
			if packages[e.Package] == nil {
				packages[e.Package] = newStream(f, e.Package)
			}
			packages[e.Package].write(e.Output, number)
		}
	}
	plain.abandon()
	for _, pkg := range slices.Sorted(maps.Keys(packages)) {
		packages[pkg].write("\n", 0)
		packages[pkg].abandon()
	}
	return f, cmp.Or(f.err, lines.Err())
}

// event is a line of go test -json.
type event struct{ Action, Package, Output string }

func asEvent(line []byte) (event, bool) {
	if !bytes.HasPrefix(bytes.TrimSpace(line), []byte("{")) {
		return event{}, false
	}
	var e event
	err := json.Unmarshal(line, &e)
	return e, err == nil && e.Action != ""
}

// take adds line if it is a whole result. The line must hold more than a name.
func (f *file) take(line []byte, s *stream) bool {
	if len(line) >= bufio.MaxScanTokenSize-1 {
		return false
	}
	f.queue.Write(line)
	f.queue.WriteByte('\n')
	f.parser.Scan()
	result, ok := f.parser.Result().(*benchfmt.Result)
	if !ok || isCutShort(result.Values[len(result.Values)-1].Unit) {
		return false
	}
	to := f.seriesOf(s, result.Name)
	f.values = f.values[:0]
	for _, v := range result.Values {
		value := record.Value{Unit: metric.Unit(v.Unit), Amount: v.Value}
		if v.OrigUnit != "" {
			value = record.Value{Unit: metric.Unit(v.OrigUnit), Amount: v.OrigValue}
		}
		// This also leaves out NaN, and keeps every ratio finite.
		if size := math.Abs(value.Amount); result.Iters > 0 && size <= 1e50 && (size >= 1e-50 || size == 0) {
			f.values = append(f.values, value)
		}
	}
	if len(f.values) < len(result.Values) {
		to.unusable++
	}
	if len(f.values) > 0 {
		to.entry.Columns.Add(result.Iters, f.values)
	}
	if _, units := to.entry.Columns.Size(); units > maxUnits {
		f.err = fmt.Errorf("%s reports more than %d units; report fewer metrics", to.name, maxUnits)
	}
	return true
}

// isCutShort reports whether unit is what a file that ends mid-line leaves of a standard one.
func isCutShort(unit string) bool {
	return strings.HasSuffix(unit, "/") || strings.HasSuffix(unit, "/o")
}

func (f *file) seriesOf(s *stream, name []byte) *series {
	if f.last == nil || f.last.name != string(name) || f.last.pkg != s.pkg {
		key := benchmark{s.pkg, strings.ToValidUTF8(string(name), "\uFFFD")}
		if f.last = f.byName[key]; f.last == nil {
			f.last = &series{benchmark: key, machine: s.machine}
			f.byName[key], f.series = f.last, append(f.series, f.last)
		}
	}
	if f.last.machine != s.machine && f.last.machine.differs(s.machine) {
		f.last.other = s.machine
	}
	return f.last
}

// notices names what the file holds that could not be used.
func (f *file) notices(side string) []string {
	var notices []string
	if f.unreadable > 0 {
		notices = append(notices, fmt.Sprintf("%s (%s): %d of the results could not be read and are left out; %s.", f.name, side, f.unreadable, f.example))
	}
	var names []string
	for _, s := range f.series {
		if s.unusable > 0 {
			names = append(names, s.name)
		}
	}
	if names != nil {
		notices = append(notices, fmt.Sprintf("%s (%s): figures with 0 iterations, NaN or Inf are left out of %s.", f.name, side, brief.List(names, 5)))
	}
	return notices
}

// A Result is one benchmark's figures in some output: of several lines, their medians.
type Result struct {
	// Name is as printed.
	Package, Name string
	Values        []record.Value
}

// Results returns the benchmarks that have figures in some output of go test.
func Results(output io.Reader) (results []Result) {
	f, _ := parse(output, "") // what came before a fault is still a result
	for _, s := range f.series {
		r, g := Result{Package: s.pkg, Name: prefix + s.name}, record.Group{Entries: []*record.Entry{&s.entry}}
		for _, unit := range g.Units() {
			median, _ := stats.Median(g.Values(&s.entry, unit)) // a unit has a figure
			r.Values = append(r.Values, record.Value{Unit: unit, Amount: median})
		}
		if r.Values != nil {
			results = append(results, r)
		}
	}
	return results
}
