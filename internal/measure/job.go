package measure

import (
	"errors"
	"slices"
	"strings"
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
	footing footing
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

// footing is the company that a job's processes keep. A failure before the
// first sample may be down to that, so the job then starts again on the next.
type footing int

const (
	// overlapping lets the pilot run beside another job.
	overlapping footing = iota
	alone
	// amongSiblings also runs the parent's other leaves, whose results it may check.
	amongSiblings
)

var errStartAgain = errors.New("the job starts again on another footing")

// absorb takes a side out of the job if err is its own failure, and returns any other error.
func (job *Job) absorb(s *Side, err error) error {
	var failure *testbin.Failure
	if !errors.As(err, &failure) {
		return err
	}
	job.queue = nil
	mayNeedSiblings := job.footing == alone && failure.State == record.Failed && job.hooked && strings.Contains(s.Leaf.Name, "/")
	if job.round == job.firstRound && !errors.Is(err, testbin.ErrTimeout) && (job.footing == overlapping || mayNeedSiblings) {
		job.footing, job.piloted = job.footing+1, false
		return errStartAgain
	}
	s.Entry.State, s.Entry.Output = failure.State, failure.Output
	job.Sides = slices.DeleteFunc(slices.Clone(job.Sides), func(other *Side) bool { return other == s })
	return nil
}

// roundCost is about how long one sample of each side takes.
func roundCost(sides []*Side) time.Duration {
	var cost time.Duration
	for _, s := range sides {
		cost += s.overhead + time.Duration(float64(s.n)*s.perOp)
	}
	return cost
}
