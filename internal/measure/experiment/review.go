package experiment

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

const (
	// mostTogether is how many sides a round holds. More would crowd the core's caches.
	mostTogether = 8
	// provingRounds are taken however long they take, since fewer could prove no change in a large run.
	provingRounds = 13
	// mostCountRounds is enough for counts, whose noise does not average away.
	mostCountRounds = 28
	// vitalCap is how many times its cap an experiment gets while a gate cannot pass without it.
	vitalCap = 3
	// roundsPerLayout is about how many rounds could be taken in the time that a layout takes to link.
	roundsPerLayout = 8
	// wideSpread is the noise of a round above which alignment is worth looking into.
	wideSpread = 0.03
)

// restart asks for what the regime begins with, in place of anything else.
func (e *Experiment) restart() {
	e.owed, e.layouts, e.tries = map[Kind][]*batch{}, math.MaxInt, 0
	if len(e.Sides) > 0 && !e.calibrated {
		e.owed[Calibration] = []*batch{{e.Sides, 1}}
	} else {
		e.review()
	}
}

// review asks for the visits that could still change a verdict, of each kind that has none under way.
func (e *Experiment) review() {
	if !e.calibrated || len(e.Sides) == 0 || !e.idle(Sample) && !e.idle(Audit) {
		return
	}
	own := *e.Group
	own.Entries = nil
	for _, s := range e.Sides {
		own.Entries = append(own.Entries, s.Entry)
	}
	table := compare.JudgeGroup(e.Run, &own)
	if e.Checks() {
		if e.idle(Sample) {
			e.reviewCheck(table)
		}
		return
	}
	audits := table.Audits()
	if slices.ContainsFunc(audits, func(q compare.Question) bool { return q.Finding == compare.Disagrees }) {
		e.refuted = append(e.refuted, e.Group.Regime())
		e.lengthen(record.Lengths[slices.Index(record.Lengths, e.Group.Length)+1])
		e.restart()
		return
	}
	e.reviewRetention(table)
	if e.idle(Sample) {
		e.askFirst(Sample, e.firstLook())
	}
	if e.idle(Sample) {
		questions := table.Questions
		if e.Open != nil {
			questions = e.Open
		}
		e.askRounds(questions())
	}
	if e.idle(Audit) && e.Group.Length != record.Full {
		e.askFirst(Audit, 1)
	}
	// A doubt may be the short samples' own, so those have their say first.
	if e.idle(Audit) && e.idle(Sample) {
		for _, q := range audits {
			if len(q.Head.Values(e.regimeOf(Audit), metric.Time)) < provingRounds {
				e.ask(Audit, 1, e.sideOf(q.Base), e.sideOf(q.Head))
			}
		}
	}
}

// firstLook is how many rounds come before any verdict. One in go test's own layout does not count towards it.
func (e *Experiment) firstLook() int {
	if len(e.Sides) > 1 && e.Sides[0].Shuffles && usesOwnLayout(e.Group.Regime()) {
		return compare.NextLook(0) + 1
	}
	return compare.NextLook(0)
}

func (e *Experiment) sideOf(entry *record.Entry) *Side {
	if i := slices.IndexFunc(e.Sides, func(s *Side) bool { return s.Entry == entry }); i >= 0 {
		return e.Sides[i]
	}
	return nil
}

func (s *Side) rounds(regime record.Regime) (n int) {
	for _, sample := range s.Entry.Samples {
		if sample.Regime() == regime {
			n++
		}
	}
	return n
}

// askFirst sees that every side has some rounds, even one with nothing to be compared with. Likely neighbours go together.
func (e *Experiment) askFirst(kind Kind, rounds int) {
	for _, s := range slices.SortedStableFunc(slices.Values(e.Sides), func(a, b *Side) int { return cmp.Compare(a.cost.PerOp, b.cost.PerOp) }) {
		if have := s.rounds(e.regimeOf(kind)); have < rounds {
			e.ask(kind, rounds-have, e.Sides[0], s)
		}
	}
}

// askRounds asks for each open comparison's next look, or records why it gets none.
func (e *Experiment) askRounds(questions []compare.Question) {
	regime, stopped, exhausted, layouts := e.Group.Regime(), "", false, 0
	for _, q := range questions {
		base, head := e.sideOf(q.Base), e.sideOf(q.Head)
		if base == nil || head == nil || e.Group.RegimeFor(q.Unit) == liveHeap {
			continue
		}
		taken, limit := min(base.rounds(regime), head.rounds(regime)), e.Cap
		// A finer threshold needs more rounds, by its square.
		finer := record.DefaultThreshold / min(e.Run.Policy.ThresholdFor(e.Group, q.Unit), cmp.Or(e.Run.Precision, math.Inf(1)))
		if limit *= time.Duration(min(max(1, finer*finer), 9)); q.Vital {
			limit *= vitalCap
		}
		switch look := compare.NextLook(q.Rounds); {
		case look == 0 || q.Unit.Exact() && q.Rounds >= mostCountRounds && e.Cap > 0:
			stopped, exhausted = "more rounds would not narrow it", true
		case q.Rounds < taken/4 && q.Unit.Custom():
			stopped, exhausted = "it reports "+string(q.Unit)+" only now and then", true
		case e.Cap > 0 && e.Spent >= limit && q.Rounds >= provingRounds:
			stopped, exhausted = "a run with no -budget gives a benchmark "+limit.String(), false
		default:
			e.ask(Sample, look-q.Rounds, base, head)
			e.followAlignment(base, head)
			layouts = max(layouts, e.layoutsFor(q, look))
		}
	}
	e.Group.Stopped, e.Group.Exhausted, e.layouts = stopped, exhausted, cmp.Or(layouts, e.layouts)
}

// layoutsFor is how many layouts the rounds up to a look should be spread over.
// Each round gets a new one only where that narrows the interval at less cost than using the old ones again.
func (e *Experiment) layoutsFor(q compare.Question, look int) int {
	used := len(e.uses[e.Group.Regime()])
	if compare.ShareWithinLayouts(q.Base, q.Head, e.Group.Regime(), q.Unit) < float64(q.Rounds)/float64(q.Rounds+used*roundsPerLayout) {
		return used + look - q.Rounds
	}
	// That is 9 for 9 rounds, and 17 for 64. Fewer would leave too few degrees of freedom.
	return max(used, 1+int(4.4*math.Cbrt(float64(look))))
}

// followAlignment asks which function is hottest in the sides of a noisy pair. Package
// compare can then take out the luck of where each layout put it.
func (e *Experiment) followAlignment(base, head *Side) {
	regime := e.Group.Regime()
	if regime.Method != record.Shared || !e.fresh || !base.Shuffles || compare.Spread(base.Entry, head.Entry, regime) < wideSpread {
		return
	}
	for _, s := range []*Side{base, head} {
		if s.Hottest == nil {
			s.Hottest = new(string)
			e.owed[Profile] = append(e.owed[Profile], &batch{[]*Side{s}, 1})
		}
	}
}

// ask wants rounds in which two sides are measured together, in a batch that has room.
func (e *Experiment) ask(kind Kind, rounds int, a, b *Side) {
	for _, open := range e.owed[kind] {
		sides := slices.Clone(open.sides)
		for _, s := range []*Side{a, b} {
			if !slices.Contains(sides, s) {
				sides = append(sides, s)
			}
		}
		if len(sides) <= mostTogether {
			open.sides, open.rounds = sides, min(open.rounds, rounds)
			return
		}
	}
	e.owed[kind] = append(e.owed[kind], &batch{slices.Compact([]*Side{a, b}), rounds})
}

// Urgency is how many shares of a budget the experiment should get: more if its rounds point beyond the
// threshold. A budget that is too short for every verdict, and spread evenly, would end with none.
func (e *Experiment) Urgency() float64 {
	const most = 100
	if len(e.Sides) != 2 {
		return 1
	}
	thresholds := compare.LeastMove(e.Sides[0].Entry, e.Sides[1].Entry, e.Group.Regime()) / e.Run.Policy.ThresholdFor(e.Group, metric.Time)
	return min(max(1, thresholds*thresholds), most)
}
