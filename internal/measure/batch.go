package measure

import (
	"slices"
	"time"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

// batch is some rounds still to be taken of some sides.
type batch struct {
	method record.Method
	sides  []*Side
	left   int
	// order is the order of the last round.
	order []*Side
	// long marks rounds that only check the length of the samples.
	long bool
}

// cost is about how long one of its rounds takes.
func (b *batch) cost() time.Duration {
	cost := roundCost(b.sides)
	for _, s := range b.sides {
		if b.long {
			cost += time.Duration(float64(s.long-s.n) * s.perOp)
		}
	}
	return cost
}

// ask queues rounds in which two sides are measured together, joining a batch that has room.
func (job *Job) ask(method record.Method, rounds int, a, b *Side) {
	for _, open := range job.queue {
		sides := slices.Clone(open.sides)
		for _, s := range []*Side{a, b} {
			if !slices.Contains(sides, s) {
				sides = append(sides, s)
			}
		}
		if open.method == method && len(sides) <= mostTogether {
			open.sides, open.left = sides, min(open.left, rounds)
			return
		}
	}
	job.queue = append(job.queue, &batch{method: method, sides: slices.Compact([]*Side{a, b}), left: rounds})
}

// askAll queues rounds of every side with the first, likely neighbours together.
func (job *Job) askAll(method record.Method, rounds int) {
	for _, s := range job.byCost() {
		job.ask(method, rounds, job.Sides[0], s)
	}
}

// checkRounds is how many rounds in turns accompany a shared core at first.
const checkRounds = 2

// askFirstLook queues the rounds that every job begins with, in place of any others.
func (job *Job) askFirstLook() {
	job.queue = nil
	if job.askAll(job.Group.Method, compare.NextLook(0)); job.Group.Method == record.Shared {
		job.askAll(record.Turns, checkRounds)
	}
}
