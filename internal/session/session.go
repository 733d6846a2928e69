package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"time"

	"github.com/benchrun/benchrun/internal/hotspot"
	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/plan"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/report/progress"
	"github.com/benchrun/benchrun/internal/system/cache"
)

// Config is what all measuring commands take.
type Config struct {
	// Dir is the folder to work in, and Out the run folder, or "" for a new one. Both are absolute.
	Dir, Out string
	Plan     plan.Options
	Measure  measure.Options
	// TestFlags go to every benchmark process, and Skip is go test's -skip.
	TestFlags []string
	Skip      string
	// Budget limits the whole run, unless it is 0.
	Budget time.Duration
	// Threshold is 0 unless the user set it.
	Threshold float64
	// Precision, if set, is how far an interval may reach either way before sampling stops.
	Precision float64
	Strict    bool
	// ProfileKinds is empty for no profiles. Profile picks benchmarks beyond the default ones.
	ProfileKinds []record.ProfileKind
	Profile      *regexp.Regexp
	Shard        *record.Shard
	Progress     *progress.Display
}

// Session is a run in the making.
type Session struct {
	Config
	Run *record.Run
	// Folder is nil until there is something to measure.
	Folder *record.Folder

	// started is when this process began, which for a resumed run is not Run.Started.
	started time.Time
	cache   *cache.Cache
	runner  *worker.Runner
	planner *plan.Planner
	engine  *measure.Engine
	// rebase replaces the jobs whose base does not work. Only a comparison has it.
	rebase func(context.Context, []*measure.Job) (map[*measure.Job][]*measure.Job, error)
	// touched tells, for each side's label, which lines the patch edited.
	touched map[string]func(file string, first, last int) bool
}

var errBudget = errors.New("the budget ended while building and discovering, before anything was measured; raise -budget or name fewer packages, or just repeat it, since what was built is kept")

// Do starts run, lets work fill it, and finishes its folder. Once there is a
// folder, an error or an interruption becomes part of the run, so that the
// samples so far are still reported.
func Do(ctx context.Context, cfg Config, run *record.Run, work func(context.Context, *Session) error) (*Session, error) {
	s := &Session{Config: cfg, Run: run, started: time.Now(), touched: map[string]func(string, int, int) bool{}}
	run.Started, run.Machine = s.started.UTC().Truncate(time.Second), thisMachine()
	run.Policy.Threshold, run.Policy.Strict, run.Precision = cfg.Threshold, cfg.Strict, cfg.Precision
	s.Progress.Show(progress.Step{Phase: "listing packages"})
	defer s.Progress.Clear()
	if err := s.open(); err != nil {
		return nil, err
	}
	defer s.release()
	limited := ctx
	if s.Budget > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithDeadlineCause(ctx, s.started.Add(s.Budget), errBudget)
		defer cancel()
	}
	err := work(limited, s)
	if s.Folder == nil {
		if ctx.Err() != nil {
			return nil, errors.New("interrupted before anything was measured")
		} else if limited.Err() != nil {
			return nil, errBudget
		}
		return nil, err
	}
	s.Run.Complete = ctx.Err() == nil
	if err != nil && ctx.Err() == nil && !errors.Is(err, errBudget) {
		s.Run.Errors = append(s.Run.Errors, record.Redact(err.Error()))
	}
	s.Run.Spend("total", time.Since(s.started))
	// A full disk that ended the run need not be named twice.
	if err := s.Folder.Close(); err != nil && len(s.Run.Errors) == 0 {
		s.Run.Errors = append(s.Run.Errors, err.Error())
	}
	return s, nil
}

func (s *Session) open() (err error) {
	if info, err := os.Stat(s.Dir); err != nil || !info.IsDir() {
		return fmt.Errorf("-C: %s is not a folder", s.Dir)
	}
	if s.Out != "" {
		if err := record.CheckReplaceable(s.Out); err != nil {
			return err
		}
	}
	if s.cache, err = cache.Open(); err != nil {
		return err
	}
	if s.runner, err = worker.NewRunner(s.TestFlags); err != nil {
		return err
	}
	s.runner.Bench, s.runner.Skip, s.Plan.Build.Cache = s.Plan.Bench, s.Skip, s.cache
	s.Plan.Full, s.Plan.Iterations = cmp.Or(s.Measure.Benchtime, time.Second), s.Measure.Iterations
	machine := measure.ThisMachine()
	if s.Plan.Jobs = cmp.Or(s.Measure.Jobs, machine.Safe); s.Measure.TurnsReason != "" {
		s.Plan.Jobs = 1
	}
	// Shards must all list the same benchmarks, and a range finds them again by name.
	if kind := s.Run.Kind; s.Budget > 0 && s.Shard == nil && kind != record.Bisect && kind != record.History {
		s.Plan.Deadline = s.started.Add(s.Budget)
	}
	s.planner = s.newPlanner()
	s.engine = &measure.Engine{Options: s.Measure, Machine: machine, Start: s.runner.Start, Scratch: s.runner.Scratch(), Hottest: hotspot.Hottest}
	s.engine.Progress = func(at measure.Status) {
		s.Progress.Show(progress.Step{Phase: "measuring", Done: at.Done, Total: at.Total, Left: at.Left, What: at.Benchmark})
	}
	return nil
}

func (s *Session) newPlanner() *plan.Planner {
	return &plan.Planner{Options: s.Plan, Runner: s.runner, Run: s.Run, Progress: func(phase string, done, total int, what string) {
		s.Progress.Show(progress.Step{Phase: phase, Done: done, Total: total, What: what})
	}}
}

func (s *Session) release() {
	s.planner.Close()
	if err := errors.Join(s.runner.Close(), s.cache.Trim()); err != nil {
		s.Progress.Say("could not tidy up: %v", err)
	}
}

// openFolder makes the run folder. It comes late, so that a mistyped command replaces no earlier run.
func (s *Session) openFolder() (err error) {
	if s.Out == "" {
		if s.Out, err = record.DefaultDir(s.Dir, s.started); err != nil {
			// A read-only checkout is no reason not to measure.
			if s.Out, err = os.MkdirTemp("", "benchrun-"); err != nil {
				return err
			}
		}
	}
	s.Folder, err = record.Create(s.Out, s.Run)
	return err
}

// measure samples the jobs, leaving part of any budget for profiles and reports.
func (s *Session) measure(ctx context.Context, jobs []*measure.Job) error {
	if s.Budget > 0 {
		s.engine.Deadline = s.started.Add(s.Budget * 97 / 100)
		if len(s.ProfileKinds) > 0 {
			s.engine.MostReserved, s.engine.Reserve = s.Budget*12/100, func() time.Duration { return s.timeToExplain(jobs) }
		}
	}
	s.engine.Folder = s.Folder
	return s.engine.Measure(ctx, jobs)
}
