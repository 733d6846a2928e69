package report

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

func (d *document) describeHistory() {
	var ends []*match
	for _, commits := range timelinesOf(d.matches) {
		if judged := filter(commits, func(m *match) bool { return isCompared(m) || isUnchanged(m) }); judged != nil {
			last := *judged[len(judged)-1]
			last.label = literal(last.name)
			ends = append(ends, &last)
		}
	}
	ends = sortedWorstFirst(ends)
	d.headline = sayf("Over %s: %s", count(d.commits(), "commit"), tally(ends))
	if len(ends) > 0 {
		d.tone = toneOf(ends[0].lead)
	}
	ends = filter(ends, isCompared)
	for _, m := range ends[:min(len(ends), 2*mostNamed)] {
		drifts := mapped(m.telling(), func(r *compare.Row) phrase {
			return join(filter([]phrase{movement(r), interval(r)}, func(p phrase) bool { return p != "" }), " ") + ", " + verdict(r)
		})
		d.find("Total drift of %s from %s to %s: %s.", m.label, literal(m.lead.Base), literal(m.lead.Head), join(drifts, "; "))
	}
	d.findSteps()
	d.addTimelines(d.matches)
}

// commits counts those after base, measured or not.
func (d *document) commits() (n int) {
	for i, rev := range d.res.Run.Revisions {
		n = max(n, i, rev.Place)
	}
	return n
}

func isUnchanged(m *match) bool { return m.entry.State == record.Unchanged }

// mostSteps is how many steps the conclusion names. The tables mark them all.
const mostSteps = 10

func (d *document) findSteps() {
	found, revisions := 0, d.revisionsBySide()
	for _, commits := range timelinesOf(d.matches) {
		steps := stepsOf(commits)
		for _, m := range commits {
			if steps[m.entry] == nil {
				continue
			}
			if found++; found <= mostSteps {
				d.find("Step in %s %s.", literal(m.name), describeSteps(steps[m.entry], revisions))
				d.adviseOnStep(m, steps[m.entry][0], revisions)
			}
		}
	}
	if found > mostSteps {
		d.find("The tables mark %s.", count(found-mostSteps, "more step"))
	}
}

// adviseOnStep gives the command that finds a step's commit, and its cause.
func (d *document) adviseOnStep(m *match, step compare.Step, revisions map[string]record.Revision) {
	const most = 3
	from, to, g := revisions[step.From], revisions[step.To.Side], m.table.Group
	if len(d.next) < most && from.Commit != "" && to.Commit != "" {
		command := shellLine("benchrun", "bisect", "-base", shortHash(from.Commit), "-head", shortHash(to.Commit), "-bench", patternFor(g.Name), g.Package)
		d.advise("For the commit and cause of the step in %s, run %s", literal(m.name), literal(command))
	}
}

func shortHash(commit string) string { return commit[:min(len(commit), 12)] }

// patternFor is the -bench pattern that selects one benchmark, with any -cpu.
func patternFor(name string) string {
	elements := filter(strings.Split("Benchmark"+name, "/"), func(element string) bool { return !strings.HasPrefix(element, "cpu=") })
	return strings.Join(mapped(elements, func(element string) string { return "^" + regexp.QuoteMeta(element) + "$" }), "/")
}

// stepsOf has one benchmark's steps by commit. Throughput is left out, as it only repeats time.
func stepsOf(commits []*match) map[*record.Entry][]compare.Step {
	steps := map[*record.Entry][]compare.Step{}
	for _, step := range commits[0].table.Steps() {
		if earlier := steps[step.To]; !step.Unit.Derived() || earlier == nil {
			steps[step.To] = append(earlier, step)
		}
	}
	return steps
}

// describeSteps is "between 01a01a0 and 03a03a0: time +10%, worse". It names
// both, since any commit that lies between them unmeasured may be the cause.
func describeSteps(steps []compare.Step, revisions map[string]record.Revision) phrase {
	return join(mapped(partition(steps, func(step compare.Step) string { return step.From }), func(alike []compare.Step) phrase {
		moves := mapped(alike, func(step compare.Step) phrase {
			size := phrase("from or to zero")
			if step.Ratio > 0 {
				size = roughChange(step.Ratio)
			}
			return sayf("%s %s, %s", measure(step.Unit), size, string(step.Verdict))
		})
		from, to, apart := alike[0].From, alike[0].To.Side, phrase("")
		if n := revisions[to].Place - revisions[from].Place; n > 1 {
			apart = sayf(", in one of %d commits", n)
		}
		return sayf("between %s and %s%s: %s", literal(from), literal(to), apart, join(moves, "; "))
	}), "; and ")
}

// timelines has each benchmark's commits, oldest first.
func timelinesOf(matches []*match) [][]*match {
	return partition(matches, func(m *match) *compare.Table { return m.table })
}

func (d *document) revisionsBySide() map[string]record.Revision {
	revisions := map[string]record.Revision{}
	for _, rev := range d.res.Run.Revisions {
		revisions[rev.Side] = rev
	}
	return revisions
}

// addTimelines adds a table of commits for each benchmark.
func (d *document) addTimelines(matches []*match) {
	revisions := d.revisionsBySide()
	for _, commits := range timelinesOf(matches) {
		if !slices.ContainsFunc(commits, func(m *match) bool { return !isUnchanged(m) }) {
			continue
		}
		var steps map[*record.Entry][]compare.Step
		if d.res.Run.Kind == record.History {
			steps = stepsOf(commits)
		}
		s := &section{title: literal(commits[0].name) + " against " + literal(commits[0].table.Group.Entries[0].Side), columns: []column{
			{"commit", nameRole}, {"date", asideRole}, {"per op", asideFigureRole}, {"change", ratioRole},
			{"interval", asideRole}, {"verdict", wordRole}, {"method", asideRole}, {"subject", asideProseRole},
		}}
		if d.confirms(commits[0]) {
			s.title += ", on fresh samples"
		}
		previous := revisions[commits[0].table.Group.Entries[0].Side]
		s.items = append(s.items, baseItem(commits, previous))
		for _, m := range commits {
			rev := revisions[m.entry.Side]
			if gap := rev.Place - previous.Place - 1; gap > 0 {
				before := &s.items[len(s.items)-1]
				before.notes = append(before.notes, sayf("then %s not measured", count(gap, "commit")))
			}
			previous = rev
			it := m.item(literal(m.entry.Side), func(r *compare.Row) []cell {
				var date, subject cell
				if r == m.rows[0] {
					date, subject = commitCells(rev)
				}
				return slices.Concat([]cell{date}, resultCells(r), []cell{subject})
			})
			if steps[m.entry] != nil {
				it.notes = append(it.notes, "step "+describeSteps(steps[m.entry], revisions))
			}
			s.items = append(s.items, it)
		}
		d.sections = append(d.sections, s.tidy())
	}
	d.steppedOver(matches, record.Failed, " did not build or run")
	d.steppedOver(matches, record.Skipped, " could not be paired with base")
	d.explain(d.matches)
}

func commitCells(rev record.Revision) (date, subject cell) {
	if !rev.Time.IsZero() {
		date = cell{text: phrase(rev.Time.Format(time.DateOnly)), tone: faint}
	}
	return date, cell{text: prose(clip(rev.Subject, 100))}
}

// baseItem is the first line of a timeline.
func baseItem(commits []*match, rev record.Revision) item {
	g, figure := commits[0].table.Group, cell{}
	if i := slices.IndexFunc(commits, isCompared); i >= 0 {
		figure = amountCell(commits[i].rows[0].BaseValue, commits[i].rows[0].Unit)
	}
	date, subject := commitCells(rev)
	cells := []cell{{text: literal(g.Entries[0].Side)}, date, figure, {}, {}, {text: "base", tone: faint}, {}, subject}
	return item{lines: []line{{cells: cells}}, group: g, sides: g.Entries[:1]}
}

// steppedOver names the commits in a state, and shows the first one's output.
func (d *document) steppedOver(matches []*match, state record.State, why phrase) {
	if passed := filter(matches, func(m *match) bool { return m.entry.State == state }); passed != nil {
		sides := distinct(mapped(passed, func(m *match) phrase { return literal(m.entry.Side) }))
		var which phrase
		if names := distinct(mapped(passed, func(m *match) phrase { return literal(m.name) })); d.res.Run.Kind == record.History && len(d.res.Tables) > len(names) {
			which = ", for " + list(names, mostNamed)
		}
		d.alerts = append(d.alerts, alert{label: "stepped over", tone: doubt, text: list(sides, 10) + why + which, output: plainLines(passed[0].entry.Output)})
	}
}
