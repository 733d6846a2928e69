package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/benchrun/benchrun/internal/gobuild"
	"github.com/benchrun/benchrun/internal/measure/experiment"
	"github.com/benchrun/benchrun/internal/measure/layout"
)

// A suite is the benchmarks that the same programs serve.
type suite struct {
	pools []*layout.Pool
	// trials are in the order that a process meets them.
	trials  []*trial
	offered offering
}

// A trial is a job's experiment.
type trial struct {
	*experiment.Experiment
	job   *Job
	suite *suite
	sides map[*experiment.Side]*Side
	// urgency is how many shares of a budget it gets.
	urgency float64
	// overrun is what its latest visit took beyond its cost, as for all that a new process runs on its way to the benchmark.
	overrun time.Duration
}

// schedule is the state of one Measure. Only its loop touches it, and the experiments and pools in it.
type schedule struct {
	*Engine
	suites []*suite
	total  int
	free   []int
	// running counts the tasks that are out, and memory is what their processes take.
	running int
	memory  int64
	// events are what tasks ask the loop to do.
	events chan func() error
	// linkedBytes is the disk that further layouts have taken, and longestPass what keeps all cores busy to the end.
	linkedBytes int64
	longestPass time.Duration
	reported    time.Time
}

func newSchedule(e *Engine, config *experiment.Config, jobs []*Job) *schedule {
	s := &schedule{Engine: e, free: slices.Clone(e.cores()), events: make(chan func() error)}
	byPrograms := map[string]*suite{}
	for _, job := range jobs {
		if len(job.Sides) == 0 {
			continue
		}
		t := &trial{job: job, sides: map[*experiment.Side]*Side{}, urgency: 1}
		var sides []*experiment.Side
		var pools []*layout.Pool
		key := fmt.Sprint(job.Group.Procs)
		for _, side := range job.Sides {
			side.Shuffles, side.Hottest = side.Layouts.Shuffles(), nil
			sides, t.sides[&side.Side] = append(sides, &side.Side), side
			if !slices.Contains(pools, side.Layouts) {
				pools, key = append(pools, side.Layouts), fmt.Sprintf("%s %p", key, side.Layouts)
			}
		}
		t.Experiment = experiment.New(config, job.Group, sides, job.Open)
		if byPrograms[key] == nil {
			byPrograms[key] = &suite{pools: pools}
			s.suites = append(s.suites, byPrograms[key])
		}
		t.suite = byPrograms[key]
		t.suite.trials = append(t.suite.trials, t)
		s.total++
		s.longestPass += time.Duration(len(sides)) * config.Full
	}
	s.longestPass /= time.Duration(3 * len(s.free))
	for _, su := range s.suites {
		slices.SortStableFunc(su.trials, func(a, b *trial) int {
			x, y := a.job.Sides[0].Leaf, b.job.Sides[0].Leaf
			return cmp.Or(x.TopPlace-y.TopPlace, x.Place-y.Place)
		})
	}
	return s
}

// BudgetEnded is why sampling stopped for a group that wanted more than the run had time for.
const BudgetEnded = "the budget ended"

// run is the loop. It ends when nothing is wanted or nothing more fits, and all tasks are back.
func (s *schedule) run(ctx context.Context) (err error) {
	tasks, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	for {
		for tasks.Err() == nil && len(s.free) > 0 && s.dispatch(tasks) {
		}
		if s.running == 0 {
			break
		}
		if failure := (<-s.events)(); failure != nil {
			err = cmp.Or(err, failure)
			fail(err)
		}
	}
	why := BudgetEnded
	if ctx.Err() != nil && (s.Deadline.IsZero() || time.Now().Before(s.Deadline)) {
		why = "the run was interrupted"
	}
	for _, su := range s.suites {
		for _, t := range su.trials {
			t.Stop(why)
			t.job.Sides = slices.DeleteFunc(slices.Clone(t.job.Sides), func(side *Side) bool { return side.Entry.State != "" })
		}
	}
	return cmp.Or(context.Cause(ctx), err)
}

// start runs a task on some cores. What it returns is then done in the loop.
func (s *schedule) start(cores int, memory int64, phase string, task func(core int) func() error) {
	held := slices.Clone(s.free[:cores])
	s.free, s.running, s.memory = s.free[cores:], s.running+1, s.memory+memory
	go func() {
		began := time.Now()
		then := task(held[0])
		s.events <- func() error {
			took := time.Since(began)
			s.free, s.running, s.memory = append(s.free, held...), s.running-1, s.memory-memory
			slices.SortFunc(s.free, func(a, b int) int { return slices.Index(s.Machine.Cores, a) - slices.Index(s.Machine.Cores, b) })
			s.Folder.Run.Spend(phase, took*time.Duration(cores)/time.Duration(len(s.cores())))
			return then()
		}
	}()
}

// dispatch starts the most deserving task that can start now, and reports whether there was one.
func (s *schedule) dispatch(ctx context.Context) bool {
	for _, c := range s.candidates() {
		cores := 1
		if c.needsMachine() {
			cores = len(s.cores())
		}
		switch ready := c.suite.ready() >= c.layout; {
		case ready && cores <= len(s.free):
			p := s.newPass(c)
			if s.running > 0 && s.memory+p.memory() > s.Machine.Memory/2 {
				return false
			}
			s.startPass(ctx, p, cores)
			return true
		case s.startLink(ctx, c):
			return true
		case ready && !s.Deadline.IsZero():
			return false // the cores empty for it, or others would keep it from its share
		}
	}
	return false
}

// mostLinkedBytes is the disk that a run's further layouts may take.
const mostLinkedBytes = 8 << 30

func (su *suite) ready() int {
	return slices.MinFunc(su.pools, func(a, b *layout.Pool) int { return a.Ready() - b.Ready() }).Ready()
}

// limit is how many layouts a suite may have.
func (s *schedule) limit(su *suite) int {
	limit := slices.MinFunc(su.pools, func(a, b *layout.Pool) int { return cmp.Compare(a.Limit(), b.Limit()) }).Limit()
	// Fewer than these could prove no change in a large run.
	const fewest = 13
	if s.linkedBytes > mostLinkedBytes {
		limit = min(limit, max(fewest, su.ready()))
	}
	if !s.Deadline.IsZero() && su.linkTime() > s.remaining() {
		limit = min(limit, su.ready())
	}
	return limit
}

func (su *suite) linkTime() (sum time.Duration) {
	for _, pool := range su.pools {
		sum += pool.LinkTime
	}
	return sum
}

// startLink begins the first layout that the candidate wants and nobody is linking, if there is one.
func (s *schedule) startLink(ctx context.Context, c *candidate) bool {
	for wanted := c.suite.ready() + 1; wanted <= min(c.lastLayout, s.limit(c.suite)); wanted++ {
		for _, pool := range c.suite.pools {
			layout, ok := pool.Begin(wanted)
			if !ok {
				continue
			}
			s.start(1, 0, "link", func(int) func() error {
				pool.Prepare(ctx)
				began := time.Now()
				err := pool.Link(ctx, layout)
				took := time.Since(began)
				return func() error { return s.linked(ctx, c, pool, layout, took, err) }
			})
			return true
		}
	}
	return false
}

func (s *schedule) linked(ctx context.Context, c *candidate, pool *layout.Pool, number int, took time.Duration, err error) error {
	before := pool.Bytes
	c.suite.offered = offering{}
	pool.End(number, took, err)
	s.linkedBytes += pool.Bytes - before
	for _, o := range c.offers {
		if o.Spent += took / time.Duration(len(c.offers)); err != nil && ctx.Err() == nil {
			o.Group.Note("no further layouts could be linked: " + err.Error())
		}
	}
	if errors.Is(err, gobuild.ErrResources) {
		return err
	}
	return nil
}

// remaining is the time that sampling may still take under a budget.
func (s *schedule) remaining() time.Duration {
	if s.Reserve != nil && time.Until(s.Deadline) < s.MostReserved {
		s.Deadline, s.Reserve = s.Deadline.Add(-min(s.Reserve(), s.MostReserved)), nil
	}
	return time.Until(s.Deadline)
}

// report tells the progress, if it is time to.
func (s *schedule) report(current *trial) {
	if time.Since(s.reported) < 100*time.Millisecond {
		return
	}
	status := Status{Total: s.total, Benchmark: current.Group.Name}
	for _, su := range s.suites {
		for _, t := range su.trials {
			if t.Done() {
				status.Done++
			} else if !t.Checks() {
				status.Left += max(0, time.Duration(len(t.Sides))*2*t.Full-t.Spent) / time.Duration(len(s.cores()))
			}
		}
	}
	if !s.Deadline.IsZero() {
		status.Left = min(status.Left, s.remaining())
	}
	s.reported = time.Now()
	s.Progress(status)
}
