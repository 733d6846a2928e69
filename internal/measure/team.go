package measure

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
)

// team is jobs that take their rounds together. Most jobs are a team of their
// own. The leaves of a parent with a slow set-up are one team, so that a single
// process a side can serve a round of them all.
type team struct {
	jobs []*Job
	// id is from 1 for a team whose processes serve, and setup what that saves for each leaf.
	id    int
	setup time.Duration
	// sweeps counts the rounds begun, and picks the layout that the members share.
	sweeps int
	// headStart is one side's share of the budget, if there is one.
	headStart time.Duration
}

// slowSetup is the shared set-up from which serving pays.
const slowSetup = 40 * time.Millisecond

// formTeams groups the jobs. share is one side's part of the budget, or 0 if there
// is none. When that is short, even starting a process is a slow set-up.
func formTeams(jobs []*Job, share time.Duration) teamQueue {
	type parent struct {
		program *Layouts
		name    string
		procs   int
	}
	var teams teamQueue
	byParent := map[parent]*team{}
	for _, job := range jobs {
		if len(job.Sides) == 0 {
			continue
		}
		first := job.Sides[0]
		job.urgency = 1
		top, _, nested := strings.Cut(first.Leaf.Name, "/")
		key := parent{first.Layouts, top, job.Group.Procs}
		timeIsShort := share > 0 && share < processesPerSide*2*(shortestSample+first.Leaf.SharedSetup)
		fit := (timeIsShort || nested && first.Leaf.SharedSetup > slowSetup) && len(job.Sides) <= mostTogether && !slices.ContainsFunc(job.Sides, func(s *Side) bool {
			return s.Leaf.First.Window == nil || s.Leaf.Twin > 0 || s.Leaf.Files.Written != ""
		})
		if job.team = byParent[key]; job.team == nil || !fit {
			job.team = &team{headStart: share}
			teams = append(teams, job.team)
			if fit {
				job.team.id, job.team.setup, byParent[key] = len(teams), first.Leaf.SharedSetup, job.team
			}
		}
		job.team.jobs = append(job.team.jobs, job)
	}
	return teams
}

// sweep takes one round of each of the team's jobs, and drops those that are finished.
func (e *Engine) sweep(ctx context.Context, t *team) error {
	t.sweeps++
	if t.id > 0 {
		defer e.unlocked(func() { e.Bench.Release(ctx, t.id) })
	}
	var open []*Job
	for _, job := range t.jobs {
		e.report(t, job)
		more, err := e.step(ctx, job)
		if err != nil {
			return err
		}
		if more {
			open = append(open, job)
		} else {
			e.status.Done++
		}
	}
	t.jobs = open
	return nil
}

// spent is the mean time of the team's open jobs, less for urgent ones. One that
// has not begun counts its first run, less its head start, so that all begin before
// any goes on, but a costly start does not use up a short budget before the cheap ones have had their share.
func (t *team) spent() (sum time.Duration) {
	if t.sweeps == 0 {
		sum = t.jobs[0].Sides[0].Leaf.SharedSetup / 2
	}
	for _, job := range t.jobs {
		if sum += time.Duration(float64(job.spent) / job.urgency); !job.piloted {
			// A stall in one side's first run must not put it off for good.
			quickest := slices.MinFunc(job.Sides, func(a, b *Side) int { return cmp.Compare(a.Leaf.First.Timed, b.Leaf.First.Timed) })
			sum += quickest.Leaf.First.Timed/2 - t.headStart
		}
	}
	return sum / time.Duration(len(t.jobs))
}

// teamQueue is a heap, least time spent first.
type teamQueue []*team

func (q teamQueue) Len() int      { return len(q) }
func (q teamQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *teamQueue) Push(x any)   { *q = append(*q, x.(*team)) }

func (q teamQueue) Less(i, j int) bool {
	if a, b := q[i].spent(), q[j].spent(); a != b {
		return a < b
	}
	return q[i].jobs[0].Group.ID < q[j].jobs[0].Group.ID
}

func (q *teamQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
