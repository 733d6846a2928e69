package plan

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/record"
)

// nameOf is a leaf's name as rows show it.
func nameOf(b worker.Benchmark) string {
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

// rowName is nameOf without the environment's secrets. What the benchmark's own source spells out is none.
func (p *Planner) rowName(b worker.Benchmark, packages ...*testPackage) string {
	top, rest, nested := strings.Cut(nameOf(b), "/")
	if !nested {
		return top
	}
	blanked := record.RedactName(rest, func(secret string) bool {
		return slices.ContainsFunc(packages, func(u *testPackage) bool {
			return u != nil && slices.ContainsFunc(u.TestFiles, func(file string) bool {
				text, _ := os.ReadFile(filepath.Join(u.Dir, file)) // it has just been built
				return strings.Contains(string(text), secret)
			})
		})
	})
	if blanked != rest {
		// Names that differ only in a secret must still differ.
		if p.blanked == nil {
			p.blanked = map[string][]string{}
		}
		alike := p.blanked[top+"/"+blanked]
		if !slices.Contains(alike, rest) {
			alike = append(alike, rest)
			p.blanked[top+"/"+blanked] = alike
		}
		if i := slices.Index(alike, rest); i > 0 {
			blanked += fmt.Sprintf("#%02d", i)
		}
	}
	return top + "/" + blanked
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
func addSide(job *measure.Job, label string, u *testPackage, leaf *worker.Leaf) {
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
		job.Sides = append(job.Sides, &measure.Side{Entry: entry, Leaf: leaf, Layouts: u.layouts, Catalog: &u.catalog, Root: u.root()})
	}
}
