package report

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

// news orders rows, worst first.
type news int

const (
	broken news = iota
	worse
	accepted
	stillBroken
	removed
	newlySkipped
	edited
	suspect
	unsampled
	unclear
	better
	same
	added
	skipped
	measured
	unaffected
)

// tone is the colour of a piece of news, and its CSS class.
type tone string

const (
	bad   tone = "bad"
	doubt tone = "doubt"
	good  tone = "good"
	faint tone = "faint"
)

var newsStyle = [...]struct {
	label string
	tone  tone
}{
	broken:       {"failed", bad},
	worse:        {"worse", bad},
	accepted:     {"worse but accepted", doubt},
	stillBroken:  {"failing at base", doubt},
	removed:      {"removed", doubt},
	newlySkipped: {"newly skipped", doubt},
	edited:       {"edited", doubt},
	suspect:      {"suspect", doubt},
	unsampled:    {"not sampled", doubt},
	unclear:      {"unclear", doubt},
	better:       {"better", good},
	same:         {"same", ""},
	added:        {"added", ""},
	skipped:      {"skipped", faint},
	measured:     {"measured", ""},
	unaffected:   {"unaffected", faint},
}

func newsOf(r *compare.Row) news {
	switch r.Verdict {
	case compare.Failed:
		if r.Blocks == compare.Error {
			return broken
		}
		return stillBroken
	case compare.Worse:
		if r.Accepted != "" {
			return accepted
		}
		return worse
	case compare.Removed:
		return removed
	case compare.Skipped:
		if r.NewlySkipped {
			return newlySkipped
		}
		return skipped
	case compare.Edited:
		return edited
	case compare.Unclear:
		if r.Suspect {
			return suspect
		} else if r.Samples == 0 && r.HeadValue == nil {
			return unsampled
		}
		return unclear
	case compare.Better:
		return better
	case compare.Same:
		if r.HeadValue == nil {
			return unaffected
		}
		return same
	case compare.Added:
		return added
	}
	return measured
}

func toneOf(r *compare.Row) tone {
	if r.Blocks != "" {
		return bad
	}
	return newsStyle[newsOf(r)].tone
}

// worstFirst puts rows that block before the rest, then worse news, then larger changes.
func worstFirst(a, b *compare.Row) int {
	free := func(r *compare.Row) int {
		if r.Blocks == "" {
			return 1
		}
		return 0
	}
	if order := cmp.Or(free(a)-free(b), int(newsOf(a)-newsOf(b))); order != 0 || !a.Verdict.Changed() {
		return order
	}
	return cmp.Compare(magnitude(b), magnitude(a))
}

// magnitude is the size of a change either way. One from zero has no equal.
func magnitude(r *compare.Row) float64 {
	if r.Interval == nil {
		return math.Inf(1)
	}
	return math.Abs(math.Log(r.Ratio))
}

// match is one side of one benchmark against the baseline, in all units.
type match struct {
	table *compare.Table
	entry *record.Entry
	rows  []*compare.Row
	// lead is the row with the worst news.
	lead *compare.Row
	// name tells the benchmark from all others in the run, and label the match.
	name  string
	label phrase
}

func (m *match) news() news { return newsOf(m.lead) }

func (m *match) timeRow() *compare.Row {
	for _, r := range m.rows {
		if r.Unit == record.Time {
			return r
		}
	}
	return nil
}

// rowsWith returns the rows with the given news. Throughput is left out where it only repeats time.
func (m *match) rowsWith(kinds ...news) []*compare.Row {
	return filter(m.rows, func(r *compare.Row) bool { return slices.Contains(kinds, newsOf(r)) && !m.repeatsTime(r) })
}

func (m *match) repeatsTime(r *compare.Row) bool {
	timed := m.timeRow()
	return r.Unit == record.Throughput && timed != nil && timed.Verdict == r.Verdict && timed.Blocks == r.Blocks
}

// notes gathers the remarks of all rows, and the reasons for accepting a loss.
func (m *match) notes() []phrase {
	var notes []phrase
	for _, r := range m.rows {
		if r.Accepted != "" {
			notes = append(notes, "accepted: "+prose(r.Accepted))
		}
		notes = append(notes, mapped(r.Notes, prose)...)
	}
	return distinct(notes)
}

func labels(matches []*match) []phrase {
	return mapped(matches, func(m *match) phrase { return m.label })
}

func having(matches []*match, kinds ...news) []*match {
	return filter(matches, func(m *match) bool { return slices.Contains(kinds, m.news()) })
}

// matchesOf splits the result by benchmark and side, in the run's order.
func matchesOf(res *compare.Result) []*match {
	names := newNamer(res)
	var matches []*match
	for _, t := range res.Tables {
		for _, rows := range partition(t.Rows, func(r *compare.Row) *record.Entry { return r.Entry }) {
			m := &match{table: t, entry: rows[0].Entry, rows: rows, name: names.of(t.Group.Package, t.Group.Name)}
			m.lead = slices.MinFunc(rows, worstFirst)
			// A proven gain in time is not hidden behind a doubt about another unit.
			if timed := m.timeRow(); timed != nil && timed.Verdict == compare.Better && m.news() == unclear && m.lead.Blocks == "" {
				m.lead = timed
			}
			m.label = literal(m.name)
			if m.entry.Side != "" && (res.Run.Kind == record.Ranking || len(t.Group.Entries) > 2) {
				m.label += " (" + literal(m.entry.Side) + ")"
			}
			matches = append(matches, m)
		}
	}
	return matches
}

func sortedWorstFirst(matches []*match) []*match {
	return slices.SortedStableFunc(slices.Values(matches), func(a, b *match) int { return worstFirst(a.lead, b.lead) })
}

// namer has the shortest ending of each package's path that no other package shares.
type namer map[string]string

// majorVersion is an ending that says nothing of what the package is.
var majorVersion = regexp.MustCompile(`^v\d+$`)

func newNamer(res *compare.Result) namer {
	affected := filter(res.Tables, func(t *compare.Table) bool { return t.Group.Scope != record.Unaffected })
	packages := distinct(mapped(affected, func(t *compare.Table) string { return t.Group.Package }))
	endings := func(pkg string) []string {
		elements := strings.Split(pkg, "/")
		var all []string
		for i := range slices.Backward(elements) {
			if ending := strings.Join(elements[i:], "/"); i == 0 || !majorVersion.MatchString(ending) {
				all = append(all, ending)
			}
		}
		return all
	}
	sharers := map[string]int{}
	for _, pkg := range packages {
		for _, ending := range endings(pkg) {
			sharers[ending]++
		}
	}
	names := namer{}
	for _, pkg := range packages {
		for _, ending := range endings(pkg) {
			if names[pkg] = ending; sharers[ending] == 1 {
				break
			}
		}
	}
	return names
}

// of names a benchmark, with its package if the run has several.
func (n namer) of(pkg, benchmark string) string {
	switch {
	case benchmark == "":
		return pkg
	case len(n) == 1 || n[pkg] == "":
		return benchmark
	}
	return n[pkg] + "." + benchmark
}
