package compare

import (
	"math"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// pair is two sides' figures from one round.
type pair struct {
	base, head float64
	layout, n  int
	round      int
	// unequal is set if the sides ran different N.
	unequal bool
	// halves is the two sides' alignment digits, or "" if either is unknown.
	halves string
}

// pairsOf matches two sides' samples by round.
func pairsOf(base, head *record.Entry, regime record.Regime, unit metric.Unit) []pair {
	var pairs []pair
	rest := base.Samples
	for _, h := range head.Samples {
		for len(rest) > 0 && rest[0].Round < h.Round {
			rest = rest[1:]
		}
		if len(rest) == 0 {
			break
		}
		b := rest[0]
		if h.Regime() != regime || b.Round != h.Round {
			continue
		}
		bv, inBase := b.Value(unit)
		hv, inHead := h.Value(unit)
		if inBase && inHead {
			pairs = append(pairs, pair{base: bv, head: hv, layout: h.Layout, n: h.N, round: h.Round, unequal: b.N != h.N, halves: halvesOf(base, head, h.Layout)})
		}
	}
	return pairs
}

func column(pairs []pair, of func(pair) float64) []float64 {
	xs := make([]float64, len(pairs))
	for i, p := range pairs {
		xs[i] = of(p)
	}
	return xs
}

func baseOf(p pair) float64 { return p.base }
func headOf(p pair) float64 { return p.head }
func gapOf(p pair) float64  { return p.head - p.base }

// touchesZero reports whether the pair has no log ratio.
func (p pair) touchesZero() bool { return p.base <= 0 || p.head <= 0 }

func logRatio(p pair) float64 { return math.Log(p.head / p.base) }
