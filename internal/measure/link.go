package measure

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/benchrun/benchrun/internal/gobuild"
)

// link makes the layout that the job's next round will use.
func (e *Engine) link(ctx context.Context, job *Job) error {
	b := job.queue[0]
	if b.long || b.method != job.Group.Method && job.team.id == 0 || len(job.Sides) == 1 || !e.Deadline.IsZero() && e.linkAllowance <= 0 {
		return nil
	}
	wanted := 1
	for _, rounds := range job.layouts[b.method] {
		wanted += rounds
	}
	if job.team.id > 0 {
		wanted = job.team.sweeps
	}
	// Spare cores link ahead, but no further than the batch goes.
	ahead := min(b.left-1, e.Cores/2)
	var awaited []*link
	for _, s := range b.sides {
		l := s.Layouts
		limit := e.layoutLimit(job, l)
		for len(l.linked)+1 < min(wanted+ahead, limit) {
			e.beginLink(ctx, l)
		}
		awaited = append(awaited, l.linked[l.ready:max(l.ready, min(wanted, limit)-1)]...)
	}
	e.unlocked(func() {
		for _, made := range awaited {
			<-made.done
		}
	})
	for _, s := range b.sides {
		if broken := s.Layouts.broken; errors.Is(broken, gobuild.ErrResources) {
			return broken
		} else if broken != nil && ctx.Err() == nil {
			job.Group.Note("no further layouts could be linked: " + broken.Error())
		}
	}
	return context.Cause(ctx)
}

func (e *Engine) beginLink(ctx context.Context, l *Layouts) {
	made := &link{done: make(chan struct{})}
	l.linked = append(l.linked, made)
	layout := len(l.linked) + 1
	e.linking.Go(func() {
		defer close(made.done)
		e.mu.Lock()
		defer e.mu.Unlock()
		var account Job
		err := e.occupy(ctx, &account, "link", 1, func() (err error) {
			e.unlocked(func() { err = l.Link(ctx, layout) })
			return err
		})
		if info, err := os.Stat(l.Binary(layout).Path); err == nil {
			e.linkedBytes += info.Size()
		}
		l.linkTime += account.spent
		e.linkAllowance -= account.spent / time.Duration(min(e.Cores, MostWorkers))
		if made.ok = err == nil; l.broken == nil {
			l.broken = err
		}
		for l.ready < len(l.linked) && l.linked[l.ready].ok {
			l.ready++
		}
	})
}
