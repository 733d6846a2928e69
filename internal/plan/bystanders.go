package plan

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/measure/testbin"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/source/benchcode"
)

// fewBystanders are cheap to build and run once, which lists their sub-benchmarks too.
const fewBystanders = 8

// findsFiles matches code that can reach a file without naming its kind.
const findsFiles = `ReadDir|Readdir|(path|fs|afero)\.(Walk|Glob)|DirFS|"os/exec"|"go/(parser|build|importer)"|golang\.org/x/tools/`

var commentLine = regexp.MustCompile(`(?m)^\s*//.*`)

// markBystanders marks the packages that need not be run, nor built if they are not yet: their binary
// is the same, only Go source and prose changed, and nothing in their own
// source suggests that they read such files. In a large repository that is most.
func (p *Planner) markBystanders(lineups []*lineup) {
	if len(lineups) == 0 || p.ListAll {
		return
	}
	hints := []string{findsFiles}
	for _, c := range lineups[0].changes {
		for _, name := range c.files {
			if !neverData(name) || benchcode.IsTestdata(name) {
				return
			}
			if hint := regexp.QuoteMeta(path.Ext(name)) + "[\"`]"; !slices.Contains(hints, hint) {
				hints = append(hints, hint)
			}
		}
	}
	suggests, scanned := regexp.MustCompile(strings.Join(hints, "|")), map[string]bool{}
	mayRead := func(file string) bool {
		if _, done := scanned[file]; !done && strings.HasSuffix(file, ".go") {
			text, err := os.ReadFile(file)
			scanned[file] = err != nil || suggests.Match(commentLine.ReplaceAll(text, nil))
		}
		return scanned[file]
	}
	same := slices.DeleteFunc(slices.Clone(lineups), func(l *lineup) bool { return l.binary || l.units[1].broken != nil || l.units[1].Unreadable })
	if len(same) <= fewBystanders {
		return
	}
	for _, l := range same {
		l.bystander = !slices.ContainsFunc(l.units[1].TestSources(), mayRead)
		for _, input := range l.units[1].Inputs {
			l.bystander = l.bystander && !slices.ContainsFunc(input.Files, mayRead)
		}
		p.unlisted = p.unlisted || l.bystander
	}
}

// bystanderJobs has a job, with nothing to measure, for each top-level benchmark.
func (p *Planner) bystanderJobs(l *lineup, procs int) []*measure.Job {
	var jobs []*measure.Job
	for _, top := range l.tops {
		job := p.newJob(l.name, nameOf(testbin.Benchmark{Name: top}), procs)
		job.Group.Scope = record.Unaffected
		for _, code := range l.codes {
			job.Group.Entries = append(job.Group.Entries, &record.Entry{Side: code.Label})
		}
		jobs = append(jobs, job)
	}
	return jobs
}
