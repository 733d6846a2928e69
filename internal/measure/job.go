package measure

import (
	"time"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/measure/testbin"
	"github.com/benchrun/benchrun/internal/record"
)

// Side is something that can be measured for an entry.
type Side struct {
	Entry   *record.Entry
	Layouts *Layouts
	Leaf    *testbin.Leaf
	// Root is the folder of the user's own code, as it was compiled.
	Root string

	pilot
	waits waits
	// amongSiblings has its parent's other leaves run once in each of its processes.
	amongSiblings bool
	// hottest is the function whose alignment is followed, once sought.
	hottest *string
	// crowded counts the side's turns in which it was off the CPU for much of the time.
	crowded int
}

// Job is a group and those of its sides that run, in the entries' order.
type Job struct {
	Group *record.Group
	Sides []*Side
	// Open, if set, says what more samples should settle, in place of the group's undecided verdicts.
	Open func() []compare.Question

	// Finished is set once the job wants no more samples, or has had its cap.
	Finished bool

	team    *team
	piloted bool
	// alone keeps its pilot from running beside another job.
	alone bool
	// firstRound is above 0 when the group already had samples.
	firstRound int
	// hooked is set when every side has the hook. If one lacks it, none uses it.
	hooked  bool
	queue   []*batch
	round   int
	layouts map[record.Method][]int
	// spent is the time taken so far, and cap where that stops if the run has no budget.
	spent, cap time.Duration
	// urgency is how many shares of a budget it gets.
	urgency float64
	// jitter is where the job stands in its sequence of sample sizes.
	jitter float64
	length lengthCheck
}

// roundCost is about how long one sample of each side takes.
func roundCost(sides []*Side) time.Duration {
	var cost time.Duration
	for _, s := range sides {
		cost += s.overhead + time.Duration(float64(s.n)*s.perOp)
	}
	return cost
}
