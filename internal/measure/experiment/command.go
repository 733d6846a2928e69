package experiment

import (
	"slices"
	"time"

	"github.com/aclements/go-moremath/stats"

	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/record"
)

// A whole command has no N: each run is a sample of full length, and needs no audit. Commands share
// a core only if calibration shows that their CPU time is their wall time. Any others run alone, in turns.

// Commands reports whether the sides are whole commands.
func (e *Experiment) Commands() bool { return e.Sides[0].Leaf.Command != nil }

func (v *Visit) commands() bool { return v.Sides[0].Leaf.Command != nil }

// beginCommands takes the regime that discovery calls for.
func (e *Experiment) beginCommands() {
	e.Group.Length = record.Full
	for _, s := range e.Sides {
		switch {
		case e.TurnsReason != "":
			e.isolate(e.TurnsReason)
		case s.Leaf.Name != worker.Whole:
			e.isolate("the command prints its own figures")
		case s.Leaf.Writes:
			e.isolate("it writes outside its temporary folder, or could not be watched")
		case len(e.Sides) == 1:
			e.isolate("it has no other side")
		}
	}
}

const (
	// A command is calibrated for commandCalibration, and for at most mostCalibrations pairs of runs.
	commandCalibration = 300 * time.Millisecond
	mostCalibrations   = 15
	// mostGap is the part of its wall time by which a serial command's CPU time may differ from that, beside the
	// startingGap of any process. Between sides, gaps may differ by mostGapChange, since a shared core cannot see them.
	mostGap, mostGapChange = 0.05, 0.015
	startingGap            = 600 * time.Microsecond
)

// calibrateCommand finds whether a command runs on one core without waiting.
func (v *Visit) calibrateCommand(side int, do Do) (Cost, error) {
	first := v.Sides[side].Leaf.First
	c := Cost{Fixed: 1, Stretch: 1, Seen: first, PerOp: float64(first.Timed)}
	if v.Regime.Method != record.Shared {
		return c, nil
	}
	// On all cores, a process's start overlaps its work by a varying amount, which would hide a short wait.
	// Alone on one core, all of the gap is waiting.
	var walls, overlaps, gaps []float64
	for spent := time.Duration(0); len(gaps) < mostCalibrations; {
		free, err := do.one(side, worker.Request{N: 1})
		if err != nil {
			return c, err
		}
		pinned, err := do.one(side, worker.Request{N: 1, Pin: true})
		if err != nil {
			return c, err
		}
		spent, walls = spent+free.Wall+pinned.Wall, append(walls, float64(free.Wall))
		overlaps, gaps = append(overlaps, float64(free.Window.Own-free.Wall)), append(gaps, float64(pinned.Wall-pinned.Window.Own))
		overlap := stats.Sample{Xs: overlaps}.Quantile(0.5)
		c.PerOp, c.gap = stats.Sample{Xs: walls}.Quantile(0.5), stats.Sample{Xs: gaps}.Quantile(0.5)
		switch limit := mostGap*c.PerOp + float64(startingGap); {
		case c.gap > limit:
			c.whyTurns = waits
		case overlap > limit:
			c.whyTurns = "it works on several cores"
		default:
			c.whyTurns = ""
		}
		// A busy host looks like waiting, so a gap that is neither small nor plain must show again.
		size := max(c.gap, overlap) / c.PerOp
		if spent >= commandCalibration && (size < mostGapChange || size > 0.3 || len(gaps) >= 3) {
			break
		}
	}
	return c, nil
}

// calibrateCommands leaves the shared core unless all sides are serial, and alike in what little they wait.
func (e *Experiment) calibrateCommands(v *Visit) {
	for i, s := range v.Sides {
		if s.cost = v.costs[i]; s.cost.whyTurns != "" {
			e.isolate(s.cost.whyTurns)
		}
	}
	base := v.costs[0]
	if slices.ContainsFunc(v.costs, func(c Cost) bool {
		return max(c.gap-base.gap, base.gap-c.gap) > mostGapChange*max(c.PerOp, base.PerOp)+float64(startingGap)/12
	}) {
		e.isolate("one side waits more than another")
	}
}

// commandSlice is a turn on a shared core: short beside the command, but long enough to fill the caches.
func (v *Visit) commandSlice() time.Duration {
	return min(max(time.Duration(v.costs[0].PerOp)/100, 150*time.Microsecond), time.Millisecond)
}
