package plan

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/system/brief"
	"github.com/benchrun/benchrun/internal/system/proc"
)

// testOutcomes is a run of one package's tests.
type testOutcomes struct {
	// passed has every test that began, and under "" the package as a whole.
	passed map[string]bool
	output map[string][]byte
}

// testSides fails all the benchmarks of a head whose tests fail where base's pass, in any package that is measured.
func (p *Planner) testSides(ctx context.Context, jobs []*measure.Job) error {
	if !p.Test {
		return nil
	}
	defer p.spend("test", time.Now())
	broken := map[string]string{}
	for i, job := range jobs {
		o := p.origins[job]
		if o == nil || job.Group.Scope == record.Unaffected {
			continue
		}
		l := o.matched
		for side, head := range l.packages {
			if label := l.codes[side].Label; side > 0 && head.builds() && broken[label] == "" {
				p.Progress("testing", i, len(jobs), l.name)
				broken[label] = p.newFailures(ctx, l.packages[0], head)
			}
		}
	}
	for _, job := range jobs {
		for _, e := range job.Group.Entries {
			if broken[e.Side] != "" && e.State == "" && job.Group.Scope != record.Unaffected {
				e.State, e.Output = record.Failed, broken[e.Side]
			}
		}
		job.Sides = slices.DeleteFunc(job.Sides, func(s *measure.Side) bool { return s.Entry.State != "" })
		if len(job.Sides) == 1 && job.Sides[0].Entry == job.Group.Entries[0] {
			job.Sides = nil
		}
	}
	return context.Cause(ctx)
}

// newFailures describes the tests that fail at head and not at base, or returns "".
func (p *Planner) newFailures(ctx context.Context, base, head *testPackage) string {
	now := p.test(ctx, head)
	if now.passed[""] {
		return ""
	}
	passedBefore := map[string]bool{"": true}
	if base.builds() {
		passedBefore = p.test(ctx, base).passed
	}
	var names []string
	var output []byte
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(now.passed))) {
		if !now.passed[name] && (passedBefore[name] || passedBefore[""]) {
			names, output = append(names, name), append(output, now.output[name]...)
		}
	}
	if names == nil {
		return ""
	}
	slices.Reverse(names)
	which := brief.List(slices.DeleteFunc(names, func(name string) bool { return name == "" }), 5)
	return record.Redact(strings.TrimSpace("the tests of "+head.ImportPath+" fail: "+which) + "\n" + head.code.relative(worker.Excerpt(output)))
}

// test runs a package's tests, once.
func (p *Planner) test(ctx context.Context, u *testPackage) *testOutcomes {
	if u.outcomes != nil {
		return u.outcomes
	}
	var output proc.Output
	err := u.Toolchain.GoTest(ctx, u.Dir, &output, slices.Concat([]string{"-json", "-count=1", "-timeout=" + p.Timeout.String(), "-args"}, p.Runner.Flags)...)
	o := &testOutcomes{passed: map[string]bool{}, output: map[string][]byte{}}
	for line := range bytes.Lines(output.Bytes()) {
		var event struct{ Action, Test, Output string }
		if json.Unmarshal(line, &event) != nil {
			event.Action, event.Output = "output", string(line) // the go command's own complaint
		}
		if o.output[event.Test] = append(o.output[event.Test], event.Output...); event.Output == "" {
			o.passed[event.Test] = event.Action == "pass" || event.Action == "skip"
		}
	}
	o.passed[""], u.outcomes = err == nil, o
	return o
}
