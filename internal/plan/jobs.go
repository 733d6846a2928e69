package plan

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/measure/testbin"
	"github.com/benchrun/benchrun/internal/record"
)

// nameOf is a leaf's name as rows show it.
func nameOf(b testbin.Benchmark) string {
	name := b.Name
	if b.Twin > 0 {
		top, _, _ := strings.Cut(name, "/")
		name = fmt.Sprintf("%s#%02d%s", top, b.Twin, name[len(top):])
	}
	if name == "Benchmark" {
		return name
	}
	return strings.TrimPrefix(name, "Benchmark")
}

// topOf undoes nameOf as far as the Benchmark function.
func topOf(g *record.Group) string {
	top, _, _ := strings.Cut(g.Name, "/")
	top, _, _ = strings.Cut(top, "#")
	if top == "Benchmark" {
		return top
	}
	return "Benchmark" + top
}

func (p *Planner) newJob(pkg, name string, procs int) *measure.Job {
	if len(p.Procs) > 1 {
		name += "/cpu=" + strconv.Itoa(procs)
	}
	return &measure.Job{Group: &record.Group{Package: pkg, Name: name, Procs: procs}}
}

const cutNote = "the budget had no room to run it even once"

// addSide gives the job an entry for a leaf of u, which is nil where the side lacks it.
func addSide(job *measure.Job, label string, u *unit, leaf *testbin.Leaf) {
	entry := &record.Entry{Side: label}
	job.Group.Entries = append(job.Group.Entries, entry)
	switch {
	case leaf == nil:
		entry.State = record.Absent
	case leaf.Failure != nil:
		entry.State, entry.Output = leaf.Failure.State, leaf.Failure.Output
		if leaf.CutShort() && job.Group.Scope != record.Unaffected {
			job.Group.Note(cutNote)
		}
	default:
		job.Sides = append(job.Sides, &measure.Side{Entry: entry, Layouts: u.layouts, Leaf: leaf, Root: u.root()})
	}
}
