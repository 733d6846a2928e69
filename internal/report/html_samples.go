package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// mostDots bounds a strip; of more samples, evenly spaced ones are drawn.
const mostDots = 100

// writeSamples gives each side's samples as a strip of dots, or as a range where a strip would say nothing.
func writeSamples(out *strings.Builder, it item, colours palette) {
	var steady []phrase
	for _, unit := range it.group.Units() {
		values := mapped(it.sides, func(e *record.Entry) []float64 { return it.group.Values(e, unit) })
		all := slices.Concat(values...)
		if all == nil {
			continue
		}
		drawn, scale := !unit.Derived() && !unit.Exact() && slices.Min(all) > 0, axis{}
		if drawn {
			scale = logAxis(all, 0, 300)
		}
		for i, own := range values {
			switch side := it.sides[i]; {
			case len(own) == 0:
			case drawn:
				fmt.Fprintf(out, `<p>%s<svg viewBox="0 0 300 14" class="%s"><path d="`, markup(literal(side.Side)+" "), colours.class(side.Side))
				for k, stride := 0, 1+len(own)/mostDots; k < len(own); k += stride {
					fmt.Fprintf(out, "M%.0f %dh0", scale.at(own[k]), 4+k/stride%3*3)
				}
				fmt.Fprintf(out, `"/></svg><span>%s</span></p>`, markup(sampleCount(it.group, side, unit)+", "+extremes(own, unit)))
			default:
				steady = append(steady, literal(side.Side)+" "+extremes(own, unit))
			}
		}
		if drawn {
			fmt.Fprintf(out, `<p class="axis"><span><span>%s</span><span>%s, log axis</span><span>%s</span></span></p>`,
				markup(amount(scale.low, unit)), markup(measure(unit)), markup(amount(scale.high, unit)))
		}
	}
	if it.group.Reason != "" {
		steady = append(steady, "took turns: "+prose(it.group.Reason))
	}
	out.WriteString(string(markup(join(steady, " · "))))
}

func extremes(values []float64, unit metric.Unit) phrase {
	return join(distinct([]phrase{amount(slices.Min(values), unit), amount(slices.Max(values), unit)}), " to ")
}

// sampleCount is "12 samples and 1 audit".
func sampleCount(g *record.Group, e *record.Entry, unit metric.Unit) phrase {
	all, audits := len(g.Values(e, unit)), len(e.Values(g.Regime().Audit(), unit))
	if audits == 0 || audits == all {
		return count(all, "sample")
	}
	return count(all-audits, "sample") + " and " + count(audits, "audit")
}
