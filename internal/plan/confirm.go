package plan

import (
	"bytes"
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/record/saved"
	"github.com/benchrun/benchrun/internal/source/benchcode"
	"github.com/benchrun/benchrun/internal/system/proc"
)

// Confirm runs a plain go test, in the user's checkout, on the benchmarks that fail or skip on
// all sides. It marks those that give no result there either. For the others the copies are at fault.
func (p *Planner) Confirm(ctx context.Context, jobs []*measure.Job) error {
	defer p.spend("confirm", time.Now())
	var order []*matchedPackage
	byPackage := map[*matchedPackage][]*measure.Job{}
	for _, job := range jobs {
		idle := func(e *record.Entry) bool { return e.State == record.Failed || e.State == record.Skipped }
		if o, g := p.origins[job], job.Group; o != nil && !o.asked && g.Scope == "" && idle(g.Entries[0]) && slices.ContainsFunc(g.Entries[1:], idle) {
			if o.asked = true; byPackage[o.matched] == nil {
				order = append(order, o.matched)
			}
			byPackage[o.matched] = append(byPackage[o.matched], job)
		}
	}
	for i, l := range order {
		p.Progress("checking with go test", i, len(order), l.name)
		tree := l.codes[1].Tree
		dir := tree.Original(l.keys[1])
		// The checkout may be at another commit than head.
		names, _ := benchcode.Names(dir, testFilesIn(dir))
		jobs := slices.DeleteFunc(byPackage[l], func(job *measure.Job) bool { return !slices.Contains(names, p.origins[job].top) })
		start, _ := tree.Name(tree.Dir)
		p.confirm(ctx, &Code{dir: tree.Original(start)}, dir, jobs)
	}
	return context.Cause(ctx)
}

var unbuiltPackage = regexp.MustCompile(`(?m)^FAIL\s.*\[(build|setup) failed\]`)

func (p *Planner) confirm(ctx context.Context, checkout *Code, dir string, jobs []*measure.Job) {
	t, err := p.toolchain(ctx, checkout, cmp.Or(moduleAbove(dir, nil), dir))
	if err != nil || len(jobs) == 0 {
		return
	}
	var patterns []string
	for _, job := range jobs {
		patterns = append(patterns, worker.Exactly(p.origins[job].leaf.Name))
	}
	limited, cancel := context.WithTimeout(ctx, p.Timeout)
	defer cancel()
	var output proc.Output
	failure := t.GoTest(limited, dir, &output, slices.Concat(p.testFlags("-", strings.Join(patterns, "|")), []string{"-args"}, p.Runner.Flags)...)
	switch {
	case ctx.Err() != nil || failure == nil && output.Full():
	case failure != nil && len(jobs) > 1 && !unbuiltPackage.Match(output.Bytes()):
		// One that crashes hides those after it.
		p.confirm(ctx, checkout, dir, jobs[:len(jobs)/2])
		p.confirm(ctx, checkout, dir, jobs[len(jobs)/2:])
	default:
		results := saved.Results(bytes.NewReader(output.Bytes()))
		for _, job := range jobs {
			own := regexp.MustCompile("^" + regexp.QuoteMeta(p.origins[job].leaf.Name) + `(/.*|-\d+)?$`)
			ran := slices.ContainsFunc(results, func(r saved.Result) bool { return own.MatchString(r.Name) })
			for _, e := range job.Group.Entries[1:] {
				e.Confirmed = e.Confirmed || e.State != record.Absent && (failure != nil || !ran)
			}
		}
	}
}
