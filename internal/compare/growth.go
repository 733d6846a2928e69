package compare

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	moremath "github.com/aclements/go-moremath/stats"

	"github.com/benchrun/benchrun/internal/metric"
)

// Sweep is the benchmarks whose names differ only in one numeric size.
type Sweep struct {
	Package string
	// Name is the benchmarks' name without the size's element.
	Name string
	// Key names the size: the n of n=1000, or "size" for a bare number.
	Key    string
	Curves []Curve
	// Crossovers are the places where the fastest side changes, smallest first.
	Crossovers []Crossover
}

// Curve is one side's time against size.
type Curve struct {
	Side string
	// Points has at least two sizes, smallest first.
	Points []Point
	// Exponent is the least-squares k of time ∝ size^k.
	Exponent float64
}

// Point is a time in ns/op at a size.
type Point struct{ Size, Time float64 }

// Crossover says that Before is fastest at size From and After at size To,
// and that each is proven faster than the other there.
type Crossover struct {
	Before, After string
	From, To      float64
	// At is where straight lines between the two sizes meet, on log axes.
	At Point
}

// SizeOf reads a name element such as n=1000 or 1000.
func SizeOf(element string) (key string, size float64, ok bool) {
	key, number, keyed := strings.Cut(element, "=")
	if !keyed {
		key, number = "size", element
	}
	size, err := strconv.ParseFloat(number, 64)
	return key, size, err == nil && plottable(size)
}

func plottable(x float64) bool { return x > 0 && !math.IsInf(x, 0) }

// place is how one side did in one table. Sides that are not known to differ share a rank.
type place struct {
	side string
	time float64
	rank int
}

// rung is one size of a sweep.
type rung struct {
	size   float64
	places []place
}

func (r rung) placeOf(side string) (place, bool) {
	i := slices.IndexFunc(r.places, func(p place) bool { return p.side == side })
	if i < 0 {
		return place{}, false
	}
	return r.places[i], true
}

// Sweeps finds every numeric name element that takes two or more values while
// the rest of the name stays the same.
func Sweeps(res *Result) []Sweep {
	type identity struct{ pkg, before, key, after string }
	var order []identity
	rungs := map[identity][]rung{}
	for _, t := range res.Tables {
		elements := strings.Split(t.Group.Name, "/")
		for i := 1; i < len(elements); i++ {
			key, size, ok := SizeOf(elements[i])
			if !ok {
				continue
			}
			id := identity{t.Group.Package, strings.Join(elements[:i], "/"), key, strings.Join(elements[i+1:], "/")}
			if rungs[id] == nil {
				order = append(order, id)
			}
			rungs[id] = append(rungs[id], rung{size, placesOf(t)})
		}
	}
	var sweeps []Sweep
	for _, id := range order {
		ladder := rungs[id]
		slices.SortStableFunc(ladder, func(a, b rung) int { return cmp.Compare(a.size, b.size) })
		ladder = slices.CompactFunc(ladder, func(a, b rung) bool { return a.size == b.size })
		if curves := curvesOf(ladder); curves != nil {
			name := strings.TrimSuffix(id.before+"/"+id.after, "/")
			sweeps = append(sweeps, Sweep{Package: id.pkg, Name: name, Key: id.key, Curves: curves, Crossovers: crossoversOf(ladder)})
		}
	}
	return sweeps
}

// placesOf lists the sides that have a time to be believed, baseline first.
func placesOf(t *Table) []place {
	var places []place
	for _, r := range t.Rows {
		if r.Unit != metric.Time || r.Verdict == Edited {
			continue
		}
		baseRank, headRank := r.BaseRank, r.Rank
		if t.Standings == nil {
			baseRank, headRank = 1, 1
			switch r.Verdict {
			case Better:
				baseRank = 2
			case Worse:
				headRank = 2
			}
		}
		if places == nil && r.BaseValue != nil && plottable(*r.BaseValue) {
			places = append(places, place{r.Base, *r.BaseValue, baseRank})
		}
		if r.HeadValue != nil && plottable(*r.HeadValue) && !r.Suspect {
			places = append(places, place{r.Head, *r.HeadValue, headRank})
		}
	}
	return places
}

func curvesOf(ladder []rung) []Curve {
	var sides []string
	points := map[string][]Point{}
	for _, r := range ladder {
		for _, p := range r.places {
			if points[p.side] == nil {
				sides = append(sides, p.side)
			}
			points[p.side] = append(points[p.side], Point{r.size, p.time})
		}
	}
	var curves []Curve
	for _, side := range sides {
		if ps := points[side]; len(ps) > 1 {
			curves = append(curves, Curve{Side: side, Points: ps, Exponent: exponentOf(ps)})
		}
	}
	return curves
}

func exponentOf(points []Point) float64 {
	logSizes := make([]float64, len(points))
	for i, p := range points {
		logSizes[i] = math.Log(p.Size)
	}
	centre := moremath.Mean(logSizes)
	var rise, run float64
	for i, p := range points {
		rise += (logSizes[i] - centre) * math.Log(p.Time)
		run += (logSizes[i] - centre) * (logSizes[i] - centre)
	}
	return rise / run
}

func crossoversOf(ladder []rung) []Crossover {
	var found []Crossover
	for i, to := range ladder {
		for _, winner := range to.places {
			if winner.rank != 1 {
				continue
			}
			if c, ok := overtaken(ladder[:i], to, winner); ok {
				found = append(found, c)
				break
			}
		}
	}
	return found
}

// overtaken looks for a side that winner beats at to, and that was fastest at
// the last smaller size where the two were told apart.
func overtaken(smaller []rung, to rung, winner place) (Crossover, bool) {
	for _, loser := range to.places {
		if loser.rank == winner.rank {
			continue
		}
		for _, from := range slices.Backward(smaller) {
			led, hasLoser := from.placeOf(loser.side)
			trailed, hasWinner := from.placeOf(winner.side)
			if !hasLoser || !hasWinner || led.rank == trailed.rank {
				continue
			}
			lead, deficit := math.Log(trailed.time/led.time), math.Log(loser.time/winner.time)
			if led.rank != 1 || lead <= 0 || deficit <= 0 {
				break
			}
			between := func(a, b float64) float64 { return a * math.Pow(b/a, lead/(lead+deficit)) }
			at := Point{between(from.size, to.size), between(led.time, loser.time)}
			return Crossover{Before: loser.side, After: winner.side, From: from.size, To: to.size, At: at}, true
		}
	}
	return Crossover{}, false
}
