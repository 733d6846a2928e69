package session

import (
	"slices"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/record"
)

// describe puts a commit among the run's revisions, in order.
func (r *commitRange) describe(at *stop) {
	revision := revisionOf(r.label(at.place), r.commits[at.place])
	r.Run.Revisions = slices.DeleteFunc(r.Run.Revisions, func(old record.Revision) bool { return old.Side == revision.Side })
	if at.code != nil {
		r.addRevision(revision, at.code)
	} else {
		r.Run.Revisions = append(r.Run.Revisions, revision)
	}
	for i, rev := range r.Run.Revisions {
		r.Run.Revisions[i].Place = r.places[rev.Side]
	}
	slices.SortFunc(r.Run.Revisions, func(a, b record.Revision) int { return a.Place - b.Place })
}

// addGroup gives the run a group for a benchmark, with one commit as its baseline.
func (r *commitRange) addGroup(like *record.Group, baseline int) *record.Group {
	g := &record.Group{
		ID: len(r.Run.Groups) + 1, Package: like.Package, Name: like.Name, Procs: like.Procs,
		Entries: []*record.Entry{{Side: r.label(baseline)}},
	}
	r.Run.Groups = append(r.Run.Groups, g)
	return g
}

// find returns where a commit's entry is in g, or where it belongs.
func (r *commitRange) find(g *record.Group, place int) (int, bool) {
	return slices.BinarySearchFunc(g.Entries, place, func(e *record.Entry, place int) int { return r.places[e.Side] - place })
}

// enter gives g an entry for a commit. It returns the job that measures it, which
// has no sides if the entry's state says all that there is to say.
func (r *commitRange) enter(g *record.Group, at *stop, planned *measure.Job) (*record.Entry, *measure.Job) {
	i, found := r.find(g, at.place)
	if !found {
		g.Entries = slices.Insert(g.Entries, i, &record.Entry{Side: r.label(at.place)})
	}
	entry, job := g.Entries[i], &measure.Job{Group: g}
	if at.code == nil {
		entry.State, entry.Output = record.Failed, at.broken
	} else if entry.State, entry.Output = stateOf(planned); entry.State == "" && g.Entries[0].State == "" {
		base, head := *planned.Sides[0], *planned.Sides[len(planned.Sides)-1]
		base.Entry, head.Entry = g.Entries[0], entry
		job.Sides = []*measure.Side{&base, &head}
		for _, note := range planned.Group.Notes {
			g.Note(note)
		}
	}
	return entry, job
}

// stateOf says why a planned pair is not to be measured. A group's scope speaks
// for all its entries, so in a range it becomes the state of one.
func stateOf(planned *measure.Job) (record.State, string) {
	if planned == nil {
		return record.Absent, ""
	}
	g := planned.Group
	base, head := g.Entries[0], g.Entries[len(g.Entries)-1]
	switch {
	case head.State != "":
		return head.State, head.Output
	case base.State != "":
		return record.Skipped, whyNot(g, base)
	case g.Scope == record.Incomparable:
		return record.Skipped, "the benchmark itself was edited, and no one version runs on both " + base.Side + " and " + head.Side
	case g.Scope != "":
		return record.Unchanged, ""
	}
	return "", ""
}

// judge judges one entry against its group's baseline, at a cost that does not grow with the other entries.
func (r *commitRange) judge(g *record.Group, e *record.Entry) *compare.Table {
	pair := *g
	pair.Entries = []*record.Entry{g.Entries[0], e}
	return compare.JudgeGroup(r.Run, &pair)
}

// ask is the question that gets a row more samples, unless it has had most.
func ask(t *compare.Table, row *compare.Row, most int) []compare.Question {
	if row.Samples >= most {
		return nil
	}
	return []compare.Question{{Base: t.Group.Entries[0], Head: row.Entry, Unit: row.Unit, Rounds: row.Samples}}
}
