package report

import (
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

// htmlTable has a tbody for each item, which the page's script filters, sorts
// and opens. It is written by hand because a template takes several times as
// long over thousands of rows; all text passes through markup.
func htmlTable(s *section) template.HTML {
	var rows []*compare.Row
	for _, it := range s.items {
		rows = append(rows, mapped(it.lines, func(l line) *compare.Row { return l.row })...)
	}
	scale := ratioAxis(rows, 5, 95)

	out := &strings.Builder{}
	fmt.Fprintf(out, `<table style="--one:%.1f%%"><thead><tr>`, scale.at(1))
	span := len(s.columns)
	for _, c := range s.columns {
		fmt.Fprintf(out, `<th class="%s"><button>%s</button>`, c.role, markup(c.title))
		if c.role == ratioRole {
			out.WriteString(`<th class="plot">`)
			span++
		}
	}
	for _, it := range s.items {
		out.WriteString("\n<tbody tabindex=0>")
		for _, l := range it.lines {
			out.WriteString("<tr>")
			for i, c := range l.cells {
				fmt.Fprintf(out, `<td class="%s"`, strings.TrimSpace(string(s.columns[i].role)+" "+string(c.tone)))
				if finite(c.order) != nil {
					fmt.Fprintf(out, ` data-v="%.5g"`, *c.order)
				}
				out.WriteString(">" + string(markup(c.text)))
				if s.columns[i].role == ratioRole {
					writeBar(out, l.row, c.tone, scale)
				}
			}
		}
		if len(it.notes) > 0 {
			fmt.Fprintf(out, `<tr class="note"><td colspan=%d>%s`, span, markup(join(it.notes, "; ")))
		}
		fmt.Fprintf(out, `<tr class="more"><td colspan=%d>`, span)
		writeSamples(out, it)
	}
	out.WriteString("</table>")
	return template.HTML(out.String())
}

// writeBar draws a ratio and its interval, in a cell of its own.
func writeBar(out *strings.Builder, r *compare.Row, tone tone, scale axis) {
	fmt.Fprintf(out, `<td class="plot %s">`, tone)
	if !hasRatio(r) {
		return
	}
	low, high := r.Ratio, r.Ratio
	if hasBounds(r) {
		low, high = *r.Low, *r.High
	}
	fmt.Fprintf(out, `<i style="--l:%.1f%%;--m:%.1f%%;--h:%.1f%%"></i>`, scale.at(low), scale.at(r.Ratio), scale.at(high))
}

// mostDots bounds a strip; of more samples, evenly spaced ones are drawn.
const mostDots = 100

// writeSamples gives each side's samples as a strip of dots, or as one figure where all are alike.
func writeSamples(out *strings.Builder, it item) {
	var steady []phrase
	for _, unit := range it.group.Units() {
		values := mapped(it.sides, func(e *record.Entry) []float64 { return it.group.Values(e, unit) })
		all := slices.Concat(values...)
		for i, own := range values {
			if len(own) == 0 {
				continue
			}
			side := literal(it.sides[i].Side)
			extremes := join(distinct([]phrase{amount(slices.Min(own), unit), amount(slices.Max(own), unit)}), " to ")
			if unit.Derived() || unit.Exact() || slices.Min(all) <= 0 {
				steady = append(steady, side+" "+extremes)
				continue
			}
			scale := logAxis(all, 0, 300)
			fmt.Fprintf(out, `<p>%s<svg viewBox="0 0 300 14" class="s%d"><path d="`, markup(side+" "), i)
			for k, stride := 0, 1+len(own)/mostDots; k < len(own); k += stride {
				fmt.Fprintf(out, "M%.0f %dh0", scale.at(own[k]), 4+k/stride%3*3)
			}
			fmt.Fprintf(out, `"/></svg><span>%s, %s</span></p>`, markup(count(len(own), "sample")), markup(extremes))
		}
	}
	if it.group.Reason != "" {
		steady = append(steady, "took turns: "+prose(it.group.Reason))
	}
	out.WriteString(string(markup(join(steady, " · "))))
}
