package report

import (
	"math"
	"strconv"
	"strings"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
)

// digits writes x to n significant digits, keeping all of its whole part.
func digits(x float64, n int) string {
	size := math.Abs(x)
	switch {
	case x == 0:
		return "0"
	case !(size >= 1e-6 && size < 1e15):
		return strconv.FormatFloat(x, 'g', n, 64)
	}
	// The nudge lets 9.996 count as the 10.0 that it rounds to.
	whole := int(math.Floor(math.Log10(size/(1-0.5*math.Pow10(-n))))) + 1
	return strconv.FormatFloat(x, 'f', max(0, n-whole), 64)
}

// short is digits without trailing zeros, for counts and round numbers.
func short(x float64, n int) string {
	s := digits(x, n)
	if strings.Contains(s, ".") && !strings.Contains(s, "e") {
		s = strings.TrimSuffix(strings.TrimRight(s, "0"), ".")
	}
	return s
}

// scaled steps x up through units until it is under 1000.
func scaled(x, step float64, units ...string) (float64, string) {
	for len(units) > 1 && math.Abs(x) >= 999.5 {
		x, units = x/step, units[1:]
	}
	return x, units[0]
}

func scaledTime(nanos float64) (float64, string) { return scaled(nanos, 1000, "ns", "µs", "ms", "s") }

// amount writes a figure with its unit. The built-in units lose their "/op".
func amount(x float64, unit metric.Unit) phrase {
	name := string(unit)
	switch {
	case unit.Quantity() == metric.Duration:
		x, name = scaledTime(x)
		return sayf("%s %s", digits(x, 3), name)
	case unit.Quantity() == metric.Size:
		x, name = scaled(math.Round(x*10)/10, 1024, "B", "KiB", "MiB", "GiB")
	case unit == metric.Allocs && strings.TrimPrefix(allocations(x), "-") == "1":
		return sayf("%s alloc", allocations(x))
	case unit == metric.Allocs:
		return sayf("%s allocs", allocations(x))
	}
	return sayf("%s %s", short(x, 3), clip(name, 60))
}

// allocations rounds away the runtime's strays.
func allocations(x float64) string { return short(math.Round(x*100)/100, 3) }

func optionalAmount(x *float64, unit metric.Unit) phrase {
	if x == nil {
		return ""
	}
	return amount(*x, unit)
}

// difference writes a signed figure per operation, such as +2.7 µs/op.
func difference(x float64, unit metric.Unit) phrase {
	text := amount(x, unit)
	switch {
	case unit == metric.Time:
		size, prefixed := scaledTime(x)
		text = sayf("%s %s/op", digits(size, 2), prefixed)
	case unit.Exact():
		text += "/op"
	}
	if x > 0 {
		return "+" + text
	}
	return text
}

// measure names what a unit measures.
func measure(unit metric.Unit) phrase {
	return prose(clip(unit.Noun(), 60))
}

func percent(fraction float64) phrase { return phrase(short(100*fraction, 2) + "%") }

func multiple(ratio float64) phrase { return phrase(digits(ratio, 3)) }

func times(ratio float64) phrase { return multiple(ratio) + "×" }

func signedPercent(ratio float64) phrase {
	change := 100 * (ratio - 1)
	switch size := math.Abs(change); {
	case size < 0.05:
		return "0.0%"
	case size < 99.95:
		return sayf("%+.1f%%", change)
	}
	return sayf("%+.0f%%", change)
}

// styleFor picks percentages for moderate ratios, and multiples for the rest.
func styleFor(ratio float64) func(float64) phrase {
	if isExtreme(ratio) {
		return times
	}
	return signedPercent
}

func isExtreme(ratio float64) bool { return ratio >= 3 || ratio > 0 && ratio < 0.1 }

// roughChange is a ratio for prose, where a large percentage needs no decimal.
func roughChange(ratio float64) phrase {
	if percentage := 100 * (ratio - 1); !isExtreme(ratio) && math.Abs(percentage) >= 10 {
		return sayf("%+.0f%%", percentage)
	}
	return styleFor(ratio)(ratio)
}

// change is how far head is from base, or nothing if the row does not say.
func change(r *compare.Row) phrase {
	switch {
	case r.Interval != nil:
		return styleFor(r.Ratio)(r.Ratio)
	case r.Verdict.Changed() && r.BaseValue != nil && r.HeadValue != nil:
		return difference(*r.HeadValue-*r.BaseValue, r.Unit)
	}
	return ""
}

// boundless is a width of interval that says no more than having none, and takes many digits to.
const boundless = 1000

func hasBounds(r *compare.Row) bool {
	return r.Interval != nil && r.Low != nil && r.High != nil && *r.High <= boundless*max(r.Ratio, 1)
}

func bounds(r *compare.Row, style func(float64) phrase) phrase {
	if !hasBounds(r) {
		return ""
	}
	return sayf("[%s, %s]", style(*r.Low), style(*r.High))
}

// interval is the row's interval, in the same style as its change.
func interval(r *compare.Row) phrase {
	if r.Interval == nil {
		return ""
	}
	return bounds(r, styleFor(r.Ratio))
}

// movement is "time +24% (11.2 µs → 13.9 µs)".
func movement(r *compare.Row) phrase {
	if r.BaseValue == nil || r.HeadValue == nil {
		return measure(r.Unit)
	}
	figures := amount(*r.BaseValue, r.Unit) + " → " + amount(*r.HeadValue, r.Unit)
	if r.Unit == metric.Allocs {
		figures = sayf("%s → %s", allocations(*r.BaseValue), allocations(*r.HeadValue))
	}
	if r.Interval == nil {
		return measure(r.Unit) + " " + figures
	}
	return sayf("%s %s (%s)", measure(r.Unit), roughChange(r.Ratio), figures)
}

// reach is the smallest change that the row's samples could have shown, either way.
func reach(r *compare.Row) phrase {
	if r.Detectable > boundless {
		return "over " + phrase(short(boundless, 2)) + "×"
	} else if r.Detectable >= 1 {
		return phrase(short(1+r.Detectable, 2) + "×")
	}
	return "±" + percent(r.Detectable)
}

// verdict is the row's verdict with what qualifies it.
func verdict(r *compare.Row) phrase {
	text := phrase(r.Verdict)
	switch {
	case r.Suspect:
		text = "suspect"
	case r.NewlySkipped:
		text = "newly skipped"
	case r.Verdict == compare.Unclear && r.Samples == 0:
		text += " (no samples)"
	case newsOf(r) == unaffected:
		text = "unaffected"
	case r.Verdict == "" && r.Interval != nil:
		text = "not gated"
	}
	switch {
	case r.Accepted != "":
		text += ", accepted"
	case r.Max != nil:
		text += ", over its max of " + amount(*r.Max, r.Unit)
	case r.Blocks == compare.Regression && r.Verdict != compare.Worse:
		text += ", blocks"
	case r.Missing != "":
		text += ", lacks evidence"
	}
	return text
}

// method is how the row was sampled, and how often.
func method(r *compare.Row) phrase {
	switch {
	case r.Samples == 0:
		return ""
	case r.P != nil:
		return sayf("p=%.3f n=%d", *r.P, r.Samples)
	}
	return sayf("%s n=%d", string(r.Method), r.Samples)
}

// rounded keeps two significant digits of an estimate.
func rounded(x float64) float64 {
	step := math.Pow10(int(math.Floor(math.Log10(x))) - 1)
	return math.Round(x/step) * step
}

// valueInterval is the interval of a figure that has nothing to be compared with.
func valueInterval(r *compare.Row) phrase {
	if finite(r.ValueLow) == nil || finite(r.ValueHigh) == nil {
		return ""
	}
	return sayf("[%s, %s]", amount(*r.ValueLow, r.Unit), amount(*r.ValueHigh, r.Unit))
}
