package report

import (
	"maps"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// fact is one line of how a run was made.
type fact struct {
	name, value phrase
}

var methodMeaning = map[record.Method]phrase{
	record.Shared:   "all sides at once on one core, each charged its own CPU time",
	record.Turns:    "one side at a time, on the wall clock",
	record.SameWork: "it runs nothing that changed, and a few brief samples agree; its figures are theirs, and leave out the collector",
	record.Counts:   "equal iterations, for memory only",
	record.Saved:    "unpaired samples from saved output, with a Mann-Whitney U test",
}

// mostRevisions is how many revisions are described; a longer list keeps its two ends.
const mostRevisions = 8

func (d *document) facts() []fact {
	run := d.res.Run
	var facts []fact
	add := func(name phrase, values ...phrase) {
		if values = filter(values, func(v phrase) bool { return v != "" }); values != nil {
			facts = append(facts, fact{name, join(values, ", ")})
		}
	}
	revisions := run.Revisions
	if len(revisions) > mostRevisions {
		revisions = []record.Revision{revisions[0], revisions[len(revisions)-1]}
	}
	for _, rev := range revisions {
		name := literal(rev.Side)
		if len(revisions) == 1 {
			name = "Code"
		}
		add(name, describeRevision(rev, run.Machine)...)
	}
	add("Packages", list(distinct(mapped(filter(run.Groups, func(g *record.Group) bool { return g.Package != "" }), func(g *record.Group) phrase { return literal(g.Package) })), 4))
	if m := run.Machine; m.Cores > 0 {
		add("Machine", prose(m.CPU), count(m.Cores, "core"), sayf("%s/%s", m.OS, m.Arch))
	} else {
		add("Machine", prose(m.CPU), prose(m.OS), prose(m.Arch))
	}
	sampled := filter(run.Groups, func(g *record.Group) bool { return methodMeaning[g.ShownMethod()] != "" })
	for _, groups := range partition(sampled, (*record.Group).ShownMethod) {
		text := sayf("%s for %s: %s", literal(string(groups[0].ShownMethod())), count(len(groups), "benchmark"), methodMeaning[groups[0].ShownMethod()])
		reasons := filter(mapped(groups, func(g *record.Group) phrase { return prose(clip(g.Reason, longestName)) }), func(p phrase) bool { return p != "" })
		if reasons = distinct(reasons); len(reasons) > 0 {
			text += " (" + join(reasons[:min(len(reasons), 3)], "; ") + ")"
		}
		add("Method", text)
	}
	threshold := "threshold " + percent(run.Policy.BaseThreshold())
	if len(run.Policy.Rules) > 0 {
		threshold += " unless the policy sets another"
	}
	add("Verdicts", threshold, "intervals of at least 95%", "false alarms in at most "+percent(compare.RunAlpha)+" of runs")
	var when []phrase
	if !run.Started.IsZero() {
		when = append(when, phrase(run.Started.UTC().Format("2006-01-02 15:04 UTC")))
	}
	if total := run.Seconds["total"]; total > 0 {
		when = append(when, "took "+amount(total*1e9, metric.Time))
	}
	if run.Shard != nil {
		when = append(when, sayf("shard %d of %d", run.Shard.Index, run.Shard.Count))
	}
	if run.Tool != "" {
		when = append(when, "benchrun "+prose(run.Tool))
	}
	add("Run", when...)
	return facts
}

func describeRevision(rev record.Revision, machine record.Machine) []phrase {
	code := literal(shortHash(rev.Commit))
	if rev.Subject != "" {
		code += " “" + prose(clip(rev.Subject, 100)) + "”"
	}
	parts := []phrase{code, literal(rev.File)}
	if rev.Dirty {
		parts = append(parts, "with uncommitted changes")
	}
	parts = append(parts, prose(rev.GoVersion))
	for _, key := range slices.Sorted(maps.Keys(rev.Env)) {
		if value := rev.Env[key]; value != "" && value != machine.OS && value != machine.Arch {
			parts = append(parts, literal(key+"="+value))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(rev.Settings)) {
		if setting := key + "=" + rev.Settings[key]; !strings.Contains(rev.Config, setting) {
			parts = append(parts, literal(setting))
		}
	}
	if rev.Config != "" {
		parts = append(parts, "with "+literal(rev.Config))
	}
	return parts
}

// repeatCommand is the command that repeats the run, if one was recorded.
func (d *document) repeatCommand() string { return shellLine(d.res.Run.Command...) }
