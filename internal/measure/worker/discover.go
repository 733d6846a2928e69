package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/system/paths"
)

// ErrCutShort is wrapped by the Failure, with no State, of the benchmark in
// which a discovery ran out of time. What follows that one is not known.
var ErrCutShort = errors.New("discovery was cut short")

// CutShort reports whether discovery ended at this leaf for want of time.
func (l *Leaf) CutShort() bool {
	return l != nil && l.Failure != nil && errors.Is(l.Failure, ErrCutShort)
}

// MostBenchmarks is the limit on one run's benchmarks.
const MostBenchmarks = 50_000

// ErrTooMany refuses a run past that limit.
var ErrTooMany = fmt.Errorf("there are more than the %d benchmarks that one run takes; narrow -bench or the packages", MostBenchmarks)

// mostCrashes is how many crashing leaves discovery steps over in one top-level benchmark.
const mostCrashes = 20

// A Search is for the leaves of one top-level benchmark that a pattern selects.
type Search struct {
	Top     string
	Pattern Pattern
	// Limit, if above 0, bounds the whole of it.
	Limit time.Duration
	// AfterEarlier first runs the top-level benchmarks before it that the spec's Catalog has.
	AfterEarlier bool
}

// Discover finds leaves. They exist only while their parent runs, so it runs each once.
func (r *Runner) Discover(ctx context.Context, spec Spec, s Search) ([]*Leaf, error) {
	limited := ctx
	if s.Limit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeoutCause(ctx, s.Limit, ErrCutShort)
		defer cancel()
	}
	var leaves []*Leaf
	var crashed []string
	seen, hooked := map[Benchmark]bool{}, spec.Hooked
	for len(crashed) <= mostCrashes {
		run := r.discoverPlain
		if hooked {
			run = r.discoverHooked
		}
		found, crash, err := run(limited, spec, s, crashed)
		if errors.Is(err, errUnheard) && hooked {
			hooked = false
			continue
		} else if err = cmp.Or(context.Cause(ctx), err); err != nil {
			return nil, err
		}
		for _, l := range found {
			if !seen[l.Benchmark] {
				seen[l.Benchmark], l.Place, l.NeedsEarlier = true, len(leaves), s.AfterEarlier
				leaves = append(leaves, l)
			}
		}
		if crash == "" || crash == s.Top || limited.Err() != nil || slices.Contains(crashed, crash) {
			break
		}
		crashed = append(crashed, crash)
	}
	return leaves, nil
}

// errUnheard says that the hook never reached a benchmark: a wrapper kept it from the runner, or TestMain ran none.
var errUnheard = errors.New("the hook was not heard")

// discovery is one process that looks for leaves.
type discovery struct {
	*process
	leaves []*Leaf
	// open has the benchmarks that have been called and have not returned, outermost first.
	open   []opened
	files  []string
	inLeaf time.Duration
}

type opened struct {
	Benchmark
	began time.Time
	// leavesBefore is how many had been found.
	leavesBefore int
}

// discoverHooked returns what one process found, and the benchmark in which it died, if it did.
func (r *Runner) discoverHooked(ctx context.Context, spec Spec, s Search, crashed []string) (_ []*Leaf, crash string, _ error) {
	// The benchtime is for a wrapper that keeps the hook idle.
	flags := []string{"-test.benchtime=1x", "-test.bench=" + r.Bench}
	if r.Skip != "" {
		flags = append(flags, "-test.skip="+r.Skip)
	}
	if len(spec.Exec) > 0 && !s.AfterEarlier {
		flags[1] = "-test.bench=" + s.Pattern.Within(s.Top)
	}
	p, err := r.start(spec, "files", nil, flags...)
	if err != nil {
		return nil, "", err
	}
	d, heard, topPlace, passed := &discovery{process: p}, false, 0, false
	var walk walk
	for m := p.next(ctx); m != nil; m = p.next(ctx) {
		b := walk.meet(m)
		ours := b.top().Name == s.Top
		switch m[""] {
		case "open":
			d.noteFile(m)
		case "at":
			heard, passed = true, passed || ours
			if !passed && b == b.top() {
				topPlace++
			}
			switch {
			case ours && !slices.Contains(crashed, b.Name):
				d.enter(b)
			case !passed && s.AfterEarlier && spec.Catalog.cost[b] > 0:
				p.say(callOf(nil, Request{N: 1}))
			default:
				p.say(message{"": "next"})
			}
		default:
			if ours {
				d.leave(m)
			}
			if m["state"] == "leaf" {
				p.say(message{"": "next"})
			}
		}
		if len(d.leaves) > MostBenchmarks {
			p.kill(ErrTooMany)
			p.end(ctx)
			return nil, "", ErrTooMany
		}
	}
	if !heard && p.exit == nil {
		return nil, "", errUnheard
	}
	if len(d.open) > 0 || p.exit != nil && (len(d.leaves) == 0 || ctx.Err() != nil) {
		last := Benchmark{Name: s.Top}
		if len(d.open) > 0 {
			last = d.open[len(d.open)-1].Benchmark
		}
		d.leaves, crash = append(d.leaves, &Leaf{Benchmark: last, Failure: p.lastFailure(last.Name)}), last.Name
	}
	writes := r.wroteOutside(d.files, d.started)
	for _, l := range d.leaves {
		l.TopPlace, l.Setup, l.Writes = topPlace, time.Since(p.started)-d.inLeaf, writes
	}
	return d.leaves, crash, nil
}

// lastFailure is that of the benchmark in which a discovery ended.
func (p *process) lastFailure(name string) *Failure {
	if errors.Is(p.exit, ErrCutShort) {
		return &Failure{Exit: ErrCutShort}
	}
	return p.death(name)
}

func (d *discovery) enter(b Benchmark) {
	if len(d.open) > 0 {
		d.takeOutput()
	}
	d.open = append(d.open, opened{b, time.Now(), len(d.leaves)})
	d.say(callOf(nil, Request{N: 1}))
}

func (d *discovery) leave(m message) {
	if len(d.open) == 0 {
		return
	}
	call := d.open[len(d.open)-1]
	d.open = d.open[:len(d.open)-1]
	childFailed := slices.ContainsFunc(d.leaves[call.leavesBefore:], func(l *Leaf) bool { return l.Failure != nil && l.Failure.State == record.Failed })
	switch {
	case m["state"] == "leaf":
		d.leaves = append(d.leaves, &Leaf{Benchmark: call.Benchmark, First: m.result(time.Since(call.began))})
		d.inLeaf += time.Since(call.began)
		d.takeOutput()
	case m.state() == record.Skipped || m.state() == record.Failed && !childFailed:
		d.leaves = append(d.leaves, &Leaf{Benchmark: call.Benchmark, Failure: d.failure(m.state())})
	}
}

func (d *discovery) noteFile(m message) {
	dir, errDir := strconv.Unquote(m["dir"])
	file, errFile := strconv.Unquote(m["file"])
	if errDir == nil && errFile == nil {
		d.files = append(d.files, filepath.Clean(paths.From(dir, file)))
	}
}

// wroteOutside reports whether a process that opened these files, and has just ended, changed one that another might use too.
func (r *Runner) wroteOutside(files []string, started time.Time) bool {
	const clockLag = 10 * time.Millisecond // by which a file's time stamp may trail the real clock
	return slices.ContainsFunc(files, func(path string) bool {
		if paths.Within(r.scratch, path) || strings.HasPrefix(path, "/proc/") || strings.HasPrefix(path, "/sys/") {
			return false
		}
		info, err := os.Stat(path)
		if err != nil {
			// A file that was made and removed leaves its mark on the folder.
			info, err = os.Stat(filepath.Dir(path))
		} else if !info.Mode().IsRegular() {
			return false
		}
		return err == nil && info.ModTime().After(started.Add(-clockLag))
	})
}
