package report

import (
	"cmp"
	"slices"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

// mostNamed is how many things a conclusion names for one kind of news.
const mostNamed = 5

func (d *document) describeComparison() {
	run := d.res.Run
	matches := sortedWorstFirst(d.matches)
	d.sweeps = compare.Sweeps(d.res)
	d.headline, d.tone = d.comparisonHeadline()
	if len(partition(matches, (*match).news)) > 1 {
		d.tally = tally(matches)
	}
	d.raiseAlerts()
	d.raiseUnmeasured()

	d.findNamed(having(matches, broken), "failed, and so could not be judged")
	d.findChanges(having(matches, worse, accepted), "worse")
	d.findNamed(filter(matches, func(m *match) bool { return m.lead.Blocks == compare.Regression && m.news() > overLimit }), "could not be cleared, which fails the gate")
	for _, m := range having(matches, overLimit) {
		d.alerts = append(d.alerts, alert{label: newsStyle[overLimit].label, tone: bad, text: sayf("%s has %s %s, and the policy's max is %s",
			m.label, measure(m.lead.Unit), amount(*m.lead.HeadValue, m.lead.Unit), amount(*m.lead.Max, m.lead.Unit))})
	}
	d.findSuspects()
	d.findChanges(having(matches, better), "better")
	d.findUnclear(matches)
	if compare.Ranked(run) {
		d.findWinners(d.res.Tables, "")
	}
	d.findCrossovers()
	if compare.Ranked(run) || run.Configured() {
		d.findMeans(d.res.Tables, "")
	}
	d.findUnaffected()

	d.sections = append(d.sections, changeTable(matches))
	d.sections = append(d.sections, d.rankTables()...)
	d.adviseOnChange(matches)
	d.explain(matches)
}

func isCompared(m *match) bool {
	return slices.ContainsFunc(m.rows, func(r *compare.Row) bool {
		return r.BaseValue != nil && r.HeadValue != nil && r.Verdict != compare.Edited
	})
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

// comparisonHeadline is the worst news in a few words.
func (d *document) comparisonHeadline() (phrase, tone) {
	noun := "benchmark"
	if compare.Ranked(d.res.Run) {
		noun = "comparison"
	}
	share := func(kinds ...news) phrase {
		if n := len(having(d.matches, kinds...)); n < len(d.matches) {
			return sayf("%d of %s", n, count(len(d.matches), noun))
		}
		return count(len(d.matches), noun)
	}
	has := func(kinds ...news) bool { return having(d.matches, kinds...) != nil }
	doubts := []news{stillBroken, removed, newlySkipped, edited, suspect, unsampled, unclear}
	undecided := phrase("could not be judged")
	if d.res.Run.Kind == record.Gate {
		undecided = "can merge without a verdict" // each has evidence of another kind, which its row gives
	}
	lacking := len(filter(d.matches, func(m *match) bool {
		return slices.ContainsFunc(m.rows, func(r *compare.Row) bool { return r.Missing != "" })
	}))
	var text phrase
	var colour tone
	switch outcome := d.res.Outcome; {
	case has(broken):
		return share(broken) + " failed", bad
	case outcome == compare.Error && has(worse):
		return "the run fell short, and " + share(worse) + " got worse", bad
	case outcome == compare.Error && lacking > 0:
		return sayf("%d of %s cannot be cleared", lacking, count(len(d.matches), noun)), bad
	case outcome == compare.Error:
		return "the run fell short", bad
	case has(worse):
		return "Regression: " + share(worse) + " got worse", bad
	case has(overLimit):
		return "Blocked: " + share(overLimit) + " went over a limit", bad
	case outcome == compare.Regression:
		return "Blocked: " + count(len(filter(d.matches, func(m *match) bool { return m.lead.Blocks != "" })), noun) + " could not be cleared", bad
	case len(d.res.Waived) > 0:
		text, colour = "the change loosens the policy, which lets a loss through", doubt
	case has(accepted):
		text, colour = share(accepted)+" got worse, as the policy accepts", doubt
	case has(better) && has(doubts...):
		text, colour = sayf("%s got better, and %d %s", share(better), len(having(d.matches, doubts...)), undecided), doubt
	case has(doubts...):
		text, colour = share(doubts...)+" "+undecided, doubt
	case has(better):
		text, colour = share(better)+" got better", good
	case has(same):
		text, colour = share(same)+" stayed the same", good
	case has(unaffected):
		text, colour = "nothing that has benchmarks is affected", good
		if has(added, skipped, measured) {
			text = share(unaffected) + " cannot be affected"
		}
	case d.res.Run.Shard != nil && len(d.matches) == 0:
		text = "the other shards have all the benchmarks"
	default:
		text = "nothing was compared"
	}
	if d.res.Run.Kind == record.Gate {
		return "Pass: " + text, colour
	}
	return phrase(capitalised(string(text))), colour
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
			first := leadingCauses(m.rows[i], 1)[0]
			text += ". The largest cause is " + site(first)
			if reasons := reasonsFor(first); len(reasons) > 0 {
				text += ": " + reasons[0]
			}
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
	const most = 3
	open := filter(matches, func(m *match) bool { return m.rowsWith(unclear) != nil })
	for _, m := range open[:min(len(open), most)] {
		d.find("%s is unclear: %s.", m.label, doubtOf(m.rowsWith(unclear)[0]))
	}
	if len(open) > most {
		d.find("Also unclear: %s.", list(labels(open[most:]), most))
	}
}

// findMeans gives each side's mean time over the tables, if there are several.
func (d *document) findMeans(tables []*compare.Table, family phrase) {
	means := compare.Summarize(tables)
	if len(means) == 0 || means[0].Benchmarks < 2 {
		return
	}
	slices.SortStableFunc(means, func(a, b compare.Summary) int { return cmp.Compare(a.Ratio, b.Ratio) })
	style := roughChange
	if compare.Ranked(d.res.Run) {
		style = times
	}
	d.find("%sTime against %s, as a geometric mean over %d benchmarks: %s.", family, literal(means[0].Base), means[0].Benchmarks,
		list(mapped(means, func(s compare.Summary) phrase { return literal(s.Head) + " " + style(s.Ratio) }), 10))
}

func (d *document) findUnaffected() {
	if idle := having(d.matches, unaffected); idle != nil {
		packages := distinct(mapped(idle, func(m *match) phrase { return literal(m.table.Group.Package) }))
		d.find("The change cannot affect %s: the same code runs on the same files, so nothing there was sampled.", list(packages, 3))
	}
}

// changeTable has a line for each benchmark's time, and one for each other unit that says something more.
func changeTable(matches []*match) *section {
	s := &section{columns: []column{
		{"benchmark", nameRole}, {"base", asideFigureRole}, {"head", asideFigureRole}, {"change", ratioRole},
		{"interval", asideRole}, {"verdict", wordRole}, {"method", asideRole},
	}}
	for _, m := range matches {
		it := m.item(m.label, func(r *compare.Row) []cell {
			return append([]cell{amountCell(r.BaseValue, r.Unit)}, resultCells(r)...)
		})
		it.news = newsStyle[m.news()].label
		it.routine = m.news() == same || m.news() == unaffected
		s.items = append(s.items, it)
	}
	return s.tidy()
}

// judgesChange reports whether the run asks what a change did.
func judgesChange(run *record.Run) bool {
	return run.Kind == record.Compare || run.Kind == record.Gate || run.Kind == record.Diff
}
