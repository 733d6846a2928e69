package report

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// cost is what one side of a made-up benchmark takes. jitter is noise that the other sides do not share.
type cost struct {
	side                         string
	nanos, bytes, allocs, jitter float64
}

const rounds = 12

func (c cost) entry() *record.Entry {
	e := &record.Entry{Side: c.side}
	for round := range rounds {
		mood := 1 + 0.004*float64(round*5%rounds) - 0.022
		e.Samples = append(e.Samples, record.Sample{Method: record.Shared, Round: round, N: 1000 + round*100, Values: []record.Value{
			{Unit: metric.Time, Amount: c.nanos * mood * math.Exp(c.jitter*float64(round%2*2-1))},
			{Unit: metric.Bytes, Amount: c.bytes},
			{Unit: metric.Allocs, Amount: c.allocs},
		}})
	}
	return e
}

func newRun(kind record.Kind, sides ...string) *record.Run {
	run := &record.Run{
		Kind: kind, Tool: "v1.0.0", Complete: true, Comparisons: 10,
		Started: time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC),
		Seconds: map[string]float64{"total": 12.5},
		Command: []string{"benchrun", string(kind), "-bench", "A|B", "./..."},
		Machine: record.Machine{OS: "linux", Arch: "amd64", CPU: "Example CPU @ 3GHz", Cores: 2},
	}
	for i, side := range sides {
		run.Revisions = append(run.Revisions, record.Revision{
			Side: side, Commit: strings.Repeat(fmt.Sprintf("%02xa", i), 14)[:40], Subject: fmt.Sprint("Change ", i),
			Time: run.Started.AddDate(0, 0, i-len(sides)), GoVersion: "go1.26.0",
		})
	}
	return run
}

func add(run *record.Run, name string, costs ...cost) *record.Group {
	g := &record.Group{ID: len(run.Groups), Package: "example.com/m", Name: name, Procs: 2, Method: record.Shared, Entries: mapped(costs, cost.entry)}
	run.Groups = append(run.Groups, g)
	return g
}

// addPair adds a benchmark whose time goes from base to head and that allocates nothing.
func addPair(run *record.Run, name string, base, head float64) *record.Group {
	return add(run, name, cost{side: "base", nanos: base}, cost{side: "head", nanos: head})
}

func stop(e *record.Entry, state record.State, output string) {
	e.State, e.Output, e.Samples = state, output, nil
}

func profile(g *record.Group) {
	for _, e := range g.Entries {
		for _, kind := range []record.ProfileKind{record.CPU, record.Heap} {
			name := record.FileName(e.Side) + "." + string(kind)
			e.Profiles = append(e.Profiles, record.Profile{Kind: kind, Path: "profiles/" + name + ".pprof", Flame: "flames/" + name + ".html"})
		}
	}
}

// judge fixes the width of intervals, so that the golden files test the report and not the statistics.
func judge(run *record.Run) *compare.Result {
	res := compare.Judge(run)
	for _, r := range res.Rows() {
		width := 0.01
		if r.Verdict == compare.Unclear {
			width = 0.12
		}
		if r.Outliers = 0; r.Detectable > 0 {
			r.Detectable = max(r.Threshold, width)
		}
		if hasBounds(r) {
			r.Low, r.High = new(r.Ratio*(1-width)), new(r.Ratio*(1+width))
		}
		if r.Interval != nil {
			for _, x := range []*float64{&r.Ratio, r.Low, r.High, r.BaseValue, r.HeadValue} {
				if x != nil {
					*x = math.Round(*x*1e6) / 1e6
				}
			}
		}
	}
	return res
}

func gateRun() *record.Run {
	run := newRun(record.Gate, "base", "head")
	run.Revisions[1].Dirty = true
	run.Notices = []string{"base is the merge base with origin/main"}
	addPair(run, "Steady", 120, 120.6)
	add(run, "Encode/size=64", cost{"base", 900, 64, 1, 0}, cost{"head", 450, 128, 1, 0})
	addPair(run, "Decode/size=64", 2000, 1400)
	add(run, "Noisy", cost{side: "base", nanos: 5e6}, cost{side: "head", nanos: 5.1e6, jitter: 0.15})
	g := add(run, "Checksum", cost{side: "base", nanos: 11200}, cost{"head", 13888, 48, 1, 0})
	profile(g)
	g.Entries[1].Causes = []record.Cause{
		{Function: "example.com/m.checksum", File: "hash.go", Line: 41, Delta: 2700, Unit: metric.Time, Profile: record.CPU, Touched: true, Source: "\tsum = sum*31 + uint32(b)"},
		{Function: "example.com/m.(*Buffer).grow", File: "buffer.go", Line: 7, Delta: -120, Unit: metric.Time, Profile: record.CPU},
		{Function: "example.com/m.pad[go.shape.*example.com/m.T]", File: "hash.go", Line: 12, Delta: 1, Unit: metric.Allocs, Profile: record.Heap},
	}
	addPair(run, "Emptied", 50, 0.3)
	addPair(run, "Verify", 300, 330)
	run.Policy.Accept = []record.Acceptance{{Benchmark: regexp.MustCompile("Verify"), Reason: "constant-time compare"}}
	stop(addPair(run, "Gone", 10, 10).Entries[1], record.Absent, "")
	stop(addPair(run, "New", 10, 75).Entries[0], record.Absent, "")
	stop(addPair(run, "Network", 10, 10).Entries[1], record.Skipped, "no network\n")
	addPair(run, "Shrunk", 1000, 280).Scope = record.BenchmarkOnly
	idle := addPair(run, "Idle", 1, 1)
	idle.Package, idle.Scope, idle.Method = "example.com/m/other", record.Unaffected, ""
	stop(idle.Entries[0], "", "")
	stop(idle.Entries[1], "", "")
	return run
}

func brokenRun() *record.Run {
	run := newRun(record.Compare, "base", "head")
	addPair(run, "Fine", 100, 100)
	stop(addPair(run, "Crash", 1, 1).Entries[1], record.Failed, "panic: index out of range\n\n\tm.go:3\n")
	run.Complete = false
	return run
}

func rankingRun() *record.Run {
	run := newRun(record.Ranking, "head")
	for _, n := range []float64{10, 1000, 100000} {
		add(run, fmt.Sprintf("Queue/op=add/n=%.0f", n),
			cost{"list", 3 * n, 0, 0, 0}, cost{"tree", 40 * math.Log(n), 48, 1, 0}, cost{"heap", 60 * math.Log(n), 0, 0, 0})
	}
	add(run, "Queue/op=top", cost{side: "list", nanos: 80}, cost{side: "tree", nanos: 4}, cost{side: "heap", nanos: 4.01})
	add(run, "Queue/op=drain", cost{side: "list", nanos: 900}, cost{side: "tree", nanos: 500}, cost{side: "heap", nanos: 510, jitter: 0.15})
	add(run, "Parse", cost{"", 1234, 2048, 3, 0})
	profile(run.Groups[1])
	run.Groups[1].Entries[1].Causes = []record.Cause{{Function: "example.com/m.(*List).Add", File: "list.go", Line: 20, Delta: -2650, Unit: metric.Time, Profile: record.CPU, Source: "copy(l[i+1:], l[i:])"}}
	return run
}

func patchesRun() *record.Run {
	run := newRun(record.Compare, "base", "a.patch", "b.patch")
	add(run, "Sort", cost{side: "base", nanos: 1000}, cost{side: "a.patch", nanos: 1200}, cost{"b.patch", 700, 0, 0, 0})
	return run
}

func selftestRun() *record.Run {
	run := newRun(record.Selftest, "base", "head")
	addPair(run, "Quiet", 100, 100)
	add(run, "Noisy", cost{side: "base", nanos: 100}, cost{side: "head", nanos: 100, jitter: 0.15})
	addPair(run, "Unlucky", 100, 90)
	return run
}

func historyRun(kind record.Kind) *record.Run {
	sides := []string{"v1.0", "01a01a0", "02a02a0", "03a03a0", "04a04a0"}
	run := newRun(kind, sides...)
	var costs []cost
	for i, nanos := range []float64{100, 100.5, 101, 110, 111} {
		costs = append(costs, cost{side: sides[i], nanos: nanos})
	}
	stop(add(run, "Parse", costs...).Entries[2], record.Failed, "./m.go:3: undefined: x")
	if kind == record.Bisect {
		run.Culprit = run.Revisions[3].Commit
	}
	return run
}

// largeRun has 2,000 benchmarks, of which only the last got worse.
func largeRun() *record.Run {
	run := newRun(record.Gate, "base", "head")
	for i := range 1999 {
		addPair(run, fmt.Sprintf("Table/a_rather_long_case_name=%d/n=%d", i/4, 1<<(i%4*3)), float64(100+i), float64(100+i)*1.001)
	}
	addPair(run, "TheLastOne", 100, 150)
	return run
}

// hostile is text that means something to a terminal, a page, Markdown, a spreadsheet or a shell.
const hostile = "=1+1<img src=x onerror=alert(1)></script>|`a`\"'$(id)\x1b[2J\u202e\xff]]>&"

func hostileRun() *record.Run {
	run := newRun(record.Compare, "base", hostile)
	run.Notices, run.Command, run.Revisions[1].Subject = []string{hostile}, []string{"benchrun", hostile}, hostile
	for _, n := range []string{"/n=1", "/n=10"} {
		g := add(run, hostile+n, cost{side: "base", nanos: 10}, cost{side: hostile, nanos: 20})
		g.Notes, g.Reason = []string{hostile}, hostile
		profile(g)
		g.Entries[1].Profiles[0].Flame = "javascript:alert(1)"
		g.Entries[1].Causes = []record.Cause{{Function: "m." + hostile, File: hostile, Line: 1, Delta: 10, Unit: metric.Time, Profile: record.CPU, Source: hostile}}
	}
	stop(add(run, "Crash", cost{side: "base", nanos: 10}, cost{side: hostile}).Entries[1], record.Failed, "::error::x\n```\n"+hostile+"\x00")
	return run
}

func written(t testing.TB, format string, res *compare.Result, opt Options) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, format, res, opt); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func saved(t testing.TB, res *compare.Result) string {
	t.Helper()
	dir := t.TempDir()
	if err := Save(dir, res); err != nil {
		t.Fatal(err)
	}
	return dir
}
