package measure

import (
	"context"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/benchrun/benchrun/internal/testbin"
)

// Program is a test binary that can be linked in several layouts, counted from 1.
type Program interface {
	Link(ctx context.Context, layout int) error
	Binary(layout int) testbin.Binary
	Shuffles() bool
}

// Layouts is a program whose first layout is linked. Equal code differs by
// several percent from one layout to the next, so each round takes a new one
// for as long as linking is affordable.
type Layouts struct {
	Program

	// extra counts the layouts linked after the first.
	extra    int
	linkTime time.Duration
	// broken says why no more can be linked.
	broken error
}

const (
	// fewLayouts are linked whatever they cost, since fewer could prove no change in a large run.
	fewLayouts  = 13
	mostLayouts = 64
	// cheapLinking is the time that one program's further layouts may take.
	cheapLinking = 10 * time.Second
)

func (l *Layouts) count() int { return 1 + l.extra }

// affords returns how many of the wanted layouts the program should have.
func (l *Layouts) affords(wanted int) int {
	switch {
	case l.broken != nil || !l.Shuffles():
		return l.count()
	case l.linkTime > cheapLinking:
		return min(wanted, fewLayouts)
	}
	return min(wanted, mostLayouts)
}

// link makes the layouts that the job's next batch will use. Nothing is timed meanwhile.
func (e *Engine) link(ctx context.Context, job *Job) error {
	b := job.queue[0]
	if b.method != job.Group.Method || len(job.Sides) == 1 || !e.Deadline.IsZero() && e.linkAllowance <= 0 {
		return nil
	}
	used := 0
	for _, rounds := range job.layouts[b.method] {
		used += rounds
	}
	// Enough at a time to keep the cores busy, and no more: a budget may end soon.
	cores := runtime.GOMAXPROCS(0)
	wanted := used + min(b.left, cores)

	type task struct {
		*Layouts
		layout int
		took   time.Duration
		err    error
	}
	var tasks []*task
	for _, s := range b.sides {
		l := s.Layouts
		if l.count() > used || slices.ContainsFunc(tasks, func(t *task) bool { return t.Layouts == l }) {
			continue
		}
		for layout := l.count() + 1; layout <= l.affords(wanted); layout++ {
			tasks = append(tasks, &task{Layouts: l, layout: layout})
		}
	}
	start := e.Now()
	var group errgroup.Group
	group.SetLimit(cores)
	for _, t := range tasks {
		group.Go(func() error {
			began := time.Now()
			t.err = t.Link(ctx, t.layout)
			t.took = time.Since(began)
			return nil
		})
	}
	_ = group.Wait() // each task keeps its own error
	took := e.Now().Sub(start)
	e.linkAllowance -= took
	e.Folder.Run.Spend("link", took)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	for _, t := range tasks {
		if t.broken == nil {
			t.broken = t.err
		}
		if t.broken != nil {
			job.Group.Note("no further layouts could be linked: " + t.broken.Error())
			continue
		}
		t.extra++
		t.linkTime += t.took
	}
	return nil
}

// nextLayout picks the layout that the job has used least with this method.
func (job *Job) nextLayout(b *batch) int {
	available := mostLayouts
	for _, s := range b.sides {
		available = min(available, s.Layouts.count())
	}
	uses := job.layouts[b.method]
	uses = append(uses, make([]int, max(0, available-len(uses)))...)
	i := slices.Index(uses, slices.Min(uses[:available]))
	uses[i]++
	job.layouts[b.method] = uses
	return i + 1
}
