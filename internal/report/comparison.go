package report

import (
	"slices"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

// mostNamed is how many benchmarks a conclusion names for one kind of news.
const mostNamed = 5

func (d *document) describeComparison() {
	run := d.res.Run
	matches := sortedWorstFirst(d.matches)
	d.sweeps = compare.Sweeps(d.res)
	d.headline, d.tone = tally(matches), ""
	if word, tone := d.outcomeWord(); word != "" {
		d.headline, d.tone = word+": "+d.headline, tone
	}
	if run.Kind == record.Diff {
		d.alerts = append(d.alerts, alert{label: "unpaired", text: "these samples were not taken together, so any drift of the machine between the two files reads as a change; benchrun compare pairs them"})
	}
	d.raiseAlerts()

	d.findNamed(having(matches, broken), "failed, and so could not be judged")
	d.findChanges(having(matches, worse, accepted), "worse")
	d.findNamed(filter(matches, func(m *match) bool { return m.lead.Blocks == compare.Regression && m.news() != worse }), "blocked the change without a verdict of worse")
	d.findSuspects()
	d.findChanges(having(matches, better), "better")
	d.findUnclear(matches)
	if compare.Ranked(run) {
		d.findWinners(d.res.Tables, "")
	}
	d.findCrossovers()
	d.findMeans(d.res.Tables, "")
	if steady := having(matches, same); steady != nil {
		d.find("%s stayed within the threshold: %s.", count(len(steady), "benchmark"), list(labels(steady), 3))
	}
	d.findUnaffected()

	d.sections = append(d.sections, changeTable(filter(matches, isCompared)))
	d.sections = append(d.sections, d.rankTables()...)
	d.sections = append(d.sections, listing("Nothing to compare with", filter(matches, isAlone)))
	d.explain(matches)
}

func isCompared(m *match) bool {
	return slices.ContainsFunc(m.rows, func(r *compare.Row) bool {
		return r.BaseValue != nil && r.HeadValue != nil && r.Verdict != compare.Edited
	})
}

func isAlone(m *match) bool {
	return !slices.ContainsFunc(m.rows, func(r *compare.Row) bool { return r.BaseValue != nil || r.HeadValue == nil })
}

// tally is "1 worse, 2 better, 7 same".
func tally(matches []*match) phrase {
	if len(matches) == 0 {
		return "nothing was measured"
	}
	return join(mapped(partition(matches, (*match).news), func(alike []*match) phrase {
		return sayf("%d %s", len(alike), newsStyle[alike[0].news()].label)
	}), ", ")
}

// outcomeWord sums up a comparison that did not end in an error.
func (d *document) outcomeWord() (phrase, tone) {
	has := func(kinds ...news) bool { return having(d.matches, kinds...) != nil }
	doubtful := has(accepted, stillBroken, removed, newlySkipped, edited, suspect, unsampled, unclear)
	switch {
	case d.res.Outcome == compare.Error:
		return "", bad
	case d.res.Outcome == compare.Regression && has(worse):
		return "Regression", bad
	case d.res.Outcome == compare.Regression:
		return "Blocked", bad
	case d.res.Run.Kind == record.Gate && doubtful:
		return "Pass", doubt
	case d.res.Run.Kind == record.Gate:
		return "Pass", good
	case doubtful:
		return "Result", doubt
	case has(better):
		return "Improvement", good
	}
	return "Result", ""
}

func (d *document) findNamed(matches []*match, what phrase) {
	if matches != nil {
		d.find("%s %s.", list(labels(matches), mostNamed), what)
	}
}

func (d *document) findSuspects() {
	suspects := filter(d.matches, func(m *match) bool { return m.rowsWith(suspect) != nil })
	d.findNamed(suspects, "ran so fast that the work was probably optimised away, which is not counted as a gain")
}

// findChanges gives a sentence to each of the largest changes.
func (d *document) findChanges(matches []*match, word phrase) {
	for _, m := range matches[:min(len(matches), mostNamed)] {
		losses, gains := mapped(m.rowsWith(worse, accepted), movement), mapped(m.rowsWith(better), movement)
		text := sayf("%s is %s: %s", m.label, word, list(gains, 4))
		if len(losses) > 0 {
			text = sayf("%s is %s: %s", m.label, word, list(losses, 4))
			if len(gains) > 0 {
				text += ", though it gains in " + list(gains, 4)
			}
		}
		if i := slices.IndexFunc(m.rows, func(r *compare.Row) bool { return r.Verdict == m.lead.Verdict && r.Causes != nil }); i >= 0 {
			text += ". The largest cause is " + site(m.rows[i].Causes[0])
		}
		if m.lead.Accepted != "" {
			text += ". The policy accepts this: " + prose(clip(m.lead.Accepted, longestName))
		}
		d.find("%s.", text)
	}
	if rest := len(matches) - mostNamed; rest > 0 {
		d.find("Also %s: %s.", word, list(labels(matches[mostNamed:]), 3))
	}
}

func (d *document) findUnclear(matches []*match) {
	var open []phrase
	for _, m := range matches {
		rows := m.rowsWith(unclear)
		if rows == nil {
			continue
		}
		if r := rows[0]; r.Detectable > 0 {
			open = append(open, sayf("%s (a change in %s under %s could not be seen)", m.label, measure(r.Unit), percent(r.Detectable)))
		} else {
			open = append(open, sayf("%s (too few samples of %s)", m.label, measure(r.Unit)))
		}
	}
	if open != nil {
		d.find("Unclear, so a loss is not ruled out: %s.", list(open, 3))
	}
}

// findMeans gives each side's mean time over the tables, if there are several.
func (d *document) findMeans(tables []*compare.Table, family phrase) {
	means := compare.Summarize(tables)
	if len(means) == 0 || means[0].Benchmarks < 2 {
		return
	}
	d.find("%sTime against %s, as a geometric mean over %d benchmarks: %s.", family, literal(means[0].Base), means[0].Benchmarks,
		list(mapped(means, func(s compare.Summary) phrase { return literal(s.Head) + " " + ratioChange(s.Ratio) }), 10))
}

func (d *document) findUnaffected() {
	if idle := having(d.matches, unaffected); idle != nil {
		packages := distinct(mapped(idle, func(m *match) phrase { return literal(m.table.Group.Package) }))
		d.find("The change cannot affect %s: the same binary reads the same files, so nothing there was sampled.", list(packages, 3))
	}
}

// changeTable has a line for each benchmark's time, and one for each other unit that says something more.
func changeTable(matches []*match) *section {
	s := &section{columns: []column{
		{"benchmark", nameRole}, {"base", asideFigureRole}, {"head", asideFigureRole}, {"change", ratioRole},
		{"interval", asideRole}, {"verdict", wordRole}, {"method", asideRole},
	}}
	for _, m := range matches {
		it := m.item()
		for _, r := range m.telling() {
			name := cell{text: m.label}
			if it.lines != nil {
				name = cell{text: "↳ " + measure(r.Unit), tone: faint}
			}
			it.lines = append(it.lines, line{row: r, cells: slices.Concat([]cell{name, amountCell(r.BaseValue, r.Unit)}, resultCells(r))})
		}
		s.items = append(s.items, it)
	}
	return s.withoutEmptyColumns()
}

// item starts a table item with no lines.
func (m *match) item() item {
	g := m.table.Group
	return item{notes: m.notes(), group: g, sides: distinct([]*record.Entry{g.Entries[0], m.entry}), routine: m.news() == same}
}

// telling returns the first row, and the others that are not unchanged memory or time over again.
func (m *match) telling() []*compare.Row {
	return filter(m.rows, func(r *compare.Row) bool {
		return r == m.rows[0] || !m.repeatsTime(r) && (!record.IsMemory(r.Unit) || r.Verdict != compare.Same)
	})
}

// resultCells are a row's head, change, interval, verdict and method.
func resultCells(r *compare.Row) []cell {
	return []cell{
		amountCell(r.HeadValue, r.Unit),
		{text: change(r), tone: toneOf(r), order: ratioOf(r)},
		{text: interval(r), tone: faint, order: ratioOf(r)},
		verdictCell(r),
		{text: method(r), tone: faint},
	}
}

// judgesChange reports whether the run asks what a change did.
func judgesChange(run *record.Run) bool {
	return run.Kind == record.Compare || run.Kind == record.Gate || run.Kind == record.Diff
}
