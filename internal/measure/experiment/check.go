package experiment

import (
	"time"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

// A check on a shared core takes all the rounds of a try in one visit. Its sides pass the core back
// and forth by themselves, so a round costs little more than its two calls, and can be very short.
const (
	checkCalibration = 2 * time.Millisecond
	checkRound       = 200 * time.Microsecond
	// The first try takes at most checkTry of each side, and mostCheckRounds. The next in its layout takes twice that, and so on.
	checkTry        = 40 * time.Millisecond
	mostCheckRounds = 25
	// A process has its own luck, and so has go test's own layout. Fresh processes cost far less than a link, so they go first.
	ownLayoutTries, mostTries = 3, 6
)

// Checks reports whether the sides are only being checked.
func (e *Experiment) Checks() bool { return e.Group.Length == record.Check }

// config is the one for its visits of a kind.
func (e *Experiment) config(kind Kind) *Config {
	if !e.Group.Regime().Quick() {
		return e.Config
	}
	quick := *e.Config
	if quick.Short = checkRound; kind == Calibration {
		quick.Short = checkCalibration
	}
	return &quick
}

// reviewCheck asks for a try, until the check agrees. If it never does, the experiment begins again as any other.
func (e *Experiment) reviewCheck(table *compare.Table) {
	switch g := e.Group; {
	case e.tries > 0 && table.Questions() == nil:
	case e.tries == mostTries:
		g.Method, g.Alone, g.Length, g.Reason = "", false, record.Short, ""
		g.Note("it runs no changed code, but a check did not agree, so it was sampled; " +
			"any difference comes from where its data now lies, or from what an earlier benchmark leaves")
		e.begin()
	default:
		rounds := compare.NextLook(0)
		if cost := e.Sides[0].cost; g.Regime().Quick() {
			fit := checkTry / cost.of(e.config(Sample).size(cost, record.Check))
			rounds = min(max(compare.FewestRounds, int(fit)), mostCheckRounds) * (1 + e.tries%ownLayoutTries)
		}
		e.layouts = 1 + e.tries/ownLayoutTries
		e.tries++
		for _, s := range e.Sides {
			e.ask(Sample, rounds, e.Sides[0], s)
		}
	}
}
