package measure

import (
	"cmp"
	"slices"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

const (
	// mostTogether is how many sides a round holds. More would crowd the core's caches.
	mostTogether = 8
	// mostCheckRounds is how long a doubt about the shared core is pursued.
	mostCheckRounds = 14
	// mostReused is how many shared rounds a few layouts are worth.
	mostReused = 28
	// mostMemoryRounds is enough for allocation counts, whose noise does not average away.
	mostMemoryRounds = 28
)

// review looks at a job's samples and queues the rounds that could still change its verdicts.
// When none could, it checks those verdicts on longer samples.
func (e *Engine) review(job *Job) error {
	if e.askForMore(job); len(job.queue) == 0 && e.shortSamplesMislead(job) {
		job.lengthenSamples()
		return e.startOver(job)
	}
	return nil
}

// startOver withdraws the job's samples, which were of the wrong size, and asks for a first look.
func (e *Engine) startOver(job *Job) error {
	for _, s := range job.Sides {
		s.crowded = 0
	}
	clear(job.layouts)
	job.length.rounds, job.spent = nil, 0
	job.askFirstLook()
	return e.Folder.Withdraw(job.Group, job.firstRound)
}

func (e *Engine) askForMore(job *Job) {
	g := job.Group
	if len(job.Sides) == 0 {
		return
	}
	if len(job.Sides) == 1 && g.Method == record.Shared {
		job.takeTurns("it has only one side")
	}
	if g.Method == record.Shared && e.doubtSharedCore(job) {
		return
	}
	sides := map[*record.Entry]*Side{}
	for _, s := range job.Sides {
		sides[s.Entry] = s
		// Even a side with nothing to be compared with gets a first look.
		if have := rounds(s, g.Method); have < compare.NextLook(0) {
			job.ask(g.Method, compare.NextLook(0)-have, job.Sides[0], s)
		}
	}
	if len(job.queue) > 0 {
		return
	}
	for _, q := range e.questions(job) {
		base, head, look := sides[q.Base], sides[q.Head], compare.NextLook(q.Rounds)
		if base == nil || head == nil || look == 0 || q.Unit.Exact() && look > mostMemoryRounds {
			continue
		}
		// Once the layouts are used up, their spread is what remains, and more rounds cannot narrow it.
		if q.Method == record.Shared && head.Layouts.Shuffles() && q.Rounds >= max(mostReused, min(e.layoutLimit(job, base.Layouts), e.layoutLimit(job, head.Layouts))) {
			continue
		}
		// A unit that a benchmark reports only now and then would be asked for without end.
		if q.Rounds < rounds(head, q.Method)/4 && q.Rounds < rounds(base, q.Method)/4 && !q.Unit.Exact() && q.Unit != metric.Time {
			continue
		}
		job.ask(q.Method, look-q.Rounds, base, head)
	}
}

func (e *Engine) questions(job *Job) []compare.Question {
	if job.Open != nil {
		return job.Open()
	}
	return compare.JudgeGroup(e.Folder.Run, job.Group).Questions()
}

func rounds(s *Side, m record.Method) int {
	n := 0
	for _, sample := range s.Entry.Samples {
		if sample.Method == m {
			n++
		}
	}
	return n
}

// checkedPairs pairs each side with the first, and where sides are ranked with
// its neighbour too: an error that is slight beside a distant baseline can swap two neighbours.
func (job *Job) checkedPairs(ranked bool) (pairs [][2]*Side) {
	byCost := job.byCost()
	for i, s := range byCost {
		if s != job.Sides[0] {
			pairs = append(pairs, [2]*Side{job.Sides[0], s})
		}
		if ranked && i > 0 && s != job.Sides[0] && byCost[i-1] != job.Sides[0] {
			pairs = append(pairs, [2]*Side{byCost[i-1], s})
		}
	}
	return pairs
}

func (job *Job) byCost() []*Side {
	return slices.SortedStableFunc(slices.Values(job.Sides), func(a, b *Side) int { return cmp.Compare(a.perOp, b.perOp) })
}

// doubtSharedCore holds the shared samples against the turns, and reports
// whether it has queued rounds to settle a doubt first.
func (e *Engine) doubtSharedCore(job *Job) bool {
	for _, pair := range job.checkedPairs(compare.Ranked(e.Folder.Run)) {
		a, b := pair[0], pair[1]
		turns, agreement := min(rounds(a, record.Turns), rounds(b, record.Turns)), compare.Agrees
		// On a busy machine the wall clock is no witness, and the shared core is needed most.
		if 4*max(a.crowded, b.crowded) <= turns {
			agreement = compare.CrossCheck(a.Entry, b.Entry)
		}
		switch {
		case agreement == compare.Disagrees:
			job.takeTurns("running alone gives another ratio than a shared core")
			return false
		case turns < checkRounds || agreement == compare.Doubtful && turns < mostCheckRounds:
			job.ask(record.Turns, checkRounds, a, b)
		}
	}
	for _, s := range job.Sides {
		// One long wait is either chance or a rare event. A second would show which.
		if have := rounds(s, record.Shared); s.waits.matter(e.waitTolerance(job)) && have < 2*mostCheckRounds {
			job.ask(record.Shared, compare.NextLook(have)-have, s, job.Sides[(slices.Index(job.Sides, s)+1)%len(job.Sides)])
		}
	}
	if job.Group.TurnUnits == nil {
		job.Group.TurnUnits = wallClockUnits(job)
	}
	return len(job.queue) > 0
}
