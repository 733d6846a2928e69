package session

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/plan"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/source"
)

// commitRange pairs the commits of a range with its base, one at a time.
type commitRange struct {
	*Session
	repo *source.Repo
	// commits has base at 0 and head last, and places finds one by its label.
	commits []source.Commit
	places  map[string]int
	// base and head stay built throughout.
	base, head *stop
	// ported is set if the ends needed one side's benchmark on the other. Head
	// then joins every plan, so that old commits can run its version too.
	ported bool
	// only, if set, is the one benchmark that matters at other commits.
	only *record.Group
}

// stop is a commit that is checked out and planned against base.
type stop struct {
	place int
	// code is nil if the go command cannot list the packages, and broken then says why.
	code   *plan.Code
	broken string
	jobs   map[benchmarkKey]*measure.Job
	// planner owns the checkout and the binaries. It is nil for the ends, which the session owns.
	planner *plan.Planner
}

func (at *stop) close() {
	if at.planner != nil {
		at.planner.Close()
	}
}

type benchmarkKey struct{ pkg, name string }

func keyOf(g *record.Group) benchmarkKey { return benchmarkKey{g.Package, g.Name} }

func (r *commitRange) label(place int) string { return r.commits[place].Hash[:10] }

// openRange lists the commits from base to head, along first parents.
func (s *Session) openRange(ctx context.Context, base, head string) (*commitRange, error) {
	repo, err := source.Open(ctx, s.Dir, s.cache)
	if err != nil {
		return nil, err
	}
	first, err := repo.Resolve(ctx, base)
	if err != nil {
		return nil, err
	}
	commits, err := repo.Commits(ctx, base, head)
	if err != nil {
		return nil, err
	}
	if len(commits) == 0 {
		return nil, fmt.Errorf("-base %s is the head itself, so the range holds no commit; give an older one, such as HEAD~20", base)
	}
	if dirty, _ := repo.Dirty(ctx); dirty && head == "" {
		s.Run.Notice("the working tree's uncommitted changes are not part of the range")
	}
	r := &commitRange{Session: s, repo: repo, commits: slices.Insert(commits, 0, first), places: map[string]int{}}
	for place := range r.commits {
		r.places[r.label(place)] = place
	}
	// Branches move, so the command that repeats the run names the commits.
	command := record.WithoutFlags(s.Run.Command, "head")
	s.Run.Command = slices.Insert(command, min(2, len(command)), "-base", first.Hash, "-head", commits[len(commits)-1].Hash)
	return r, nil
}

// planEnds plans head against base, and returns the jobs in the planner's order.
func (r *commitRange) planEnds(ctx context.Context) ([]*measure.Job, error) {
	last := len(r.commits) - 1
	var ends []side
	for _, place := range []int{0, last} {
		ends = append(ends, side{Revision: revisionOf(r.label(place), r.commits[place]), spec: source.Spec{Commit: r.commits[place].Hash}})
	}
	codes, err := r.load(ctx, r.planner, r.repo, ends)
	if err != nil {
		return nil, err
	}
	r.base, r.head = &stop{code: codes[0]}, &stop{place: last, code: codes[1]}
	if err := r.readCommands(codes[0].Tree, codes[1].Tree); err != nil {
		return nil, err
	}
	r.describe(r.base)
	r.describe(r.head)
	jobs, err := r.planner.Comparison(ctx, codes[0], codes[1])
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(jobs, func(job *measure.Job) bool { return job.Group.Entries[0].State == "" }) {
		return nil, fmt.Errorf("no benchmark runs at base, so give -base another commit: %s", whyNot(jobs[0].Group, jobs[0].Group.Entries[0]))
	}
	r.head.jobs = byKey(jobs)
	r.ported = slices.ContainsFunc(jobs, func(job *measure.Job) bool {
		return len(job.Sides) > 1 && job.Sides[1].Root != job.Sides[0].Root && job.Sides[1].Root != codes[1].Tree.Root
	})
	return jobs, nil
}

func whyNot(g *record.Group, e *record.Entry) string {
	if e.State == record.Absent {
		return fmt.Sprintf("%s lacks %s", e.Side, g.Name)
	}
	return fmt.Sprintf("%s %s at %s\n%s", g.Name, e.State, e.Side, e.Output)
}

func byKey(jobs []*measure.Job) map[benchmarkKey]*measure.Job {
	index := map[benchmarkKey]*measure.Job{}
	for _, job := range jobs {
		index[keyOf(job.Group)] = job
	}
	return index
}

// visit checks a commit out and plans it against base. The caller must close the stop.
func (r *commitRange) visit(ctx context.Context, place int) (*stop, error) {
	// One role serves all: the cache gives a sibling folder while an earlier stop is open.
	tree, err := r.repo.Checkout(ctx, "range", source.Spec{Commit: r.commits[place].Hash})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.label(place), err)
	}
	at := &stop{place: place, planner: r.newPlanner()}
	if at.code, err = at.planner.LoadTree(ctx, r.label(place), tree, nil); err != nil {
		at.broken, err = err.Error(), context.Cause(ctx)
	} else {
		// What the ends said of new dependencies need not be said again for every
		// commit, and one that lacks a module is stepped over like any that does not build.
		notices, gaps := r.Run.Notices, r.Run.Gaps
		at.jobs, err = r.pair(ctx, at.planner, r.base, at)
		r.Run.Notices, r.Run.Gaps = notices, gaps
	}
	if err != nil {
		at.close()
		return nil, err
	}
	r.describe(at)
	return at, nil
}

// planned returns a commit's job for a benchmark, or nil if it has none.
// One that is unaffected is not run, so its top-level job stands for its leaves.
func (r *commitRange) planned(jobs map[benchmarkKey]*measure.Job, g *record.Group) *measure.Job {
	if job := jobs[keyOf(g)]; job != nil {
		return job
	}
	top, _, _ := strings.Cut(g.Name, "/")
	top, _, _ = strings.Cut(top, "#")
	if len(r.Plan.Procs) > 1 {
		top += fmt.Sprint("/cpu=", g.Procs)
	}
	job, atEnds := jobs[benchmarkKey{g.Package, top}], r.head.jobs[keyOf(g)]
	if job != nil && job.Group.Scope == record.Unaffected && atEnds != nil && atEnds.Group.Entries[0].State == "" {
		return job
	}
	return nil
}

// pair plans two commits. In each job, from's entry is the first and to's the last.
func (r *commitRange) pair(ctx context.Context, planner *plan.Planner, from, to *stop) (map[benchmarkKey]*measure.Job, error) {
	heads := []*plan.Code{to.code}
	if r.ported && to != r.head {
		heads = []*plan.Code{r.head.code, to.code}
	}
	planner.Only = r.only
	jobs, err := planner.Comparison(ctx, from.code, heads...)
	return byKey(jobs), err
}

// hasTime reports whether the budget leaves more than need for sampling.
func (r *commitRange) hasTime(need time.Duration) bool {
	return r.engine.Deadline.IsZero() || time.Until(r.engine.Deadline) > need
}

// widestGap returns the middle of the longest run of places from low to high,
// both excluded, that are still wanted, or 0 if none is.
func widestGap(low, high int, wanted func(place int) bool) int {
	middle, longest, length := 0, 0, 0
	for place := low + 1; place < high; place++ {
		if !wanted(place) {
			length = 0
		} else if length++; length > longest {
			middle, longest = place-length/2, length
		}
	}
	return middle
}
