package report

import (
	"fmt"
	"html/template"
	"strings"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

// rowLinks joins rows and their explanations, which are numbered from 1.
type rowLinks struct {
	numbers map[*record.Entry]int
	// linked has the explanations that a row has linked to. They link back to the first such row.
	linked map[int]bool
}

// htmlTable has a tbody for each item, which the page's script filters, sorts
// and opens. It is written by hand because a template takes several times as
// long over thousands of rows; all text passes through markup.
func htmlTable(s *section, palettes map[family]palette, links rowLinks) template.HTML {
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
		why := 0
		if it.sides != nil {
			why = links.numbers[it.sides[len(it.sides)-1]]
		}
		out.WriteString("\n<tbody tabindex=0")
		if it.news != "" {
			fmt.Fprintf(out, ` data-news="%s"`, it.news)
		}
		if why > 0 && !links.linked[why] {
			fmt.Fprintf(out, ` id="row-%d"`, why)
			links.linked[why] = true
		}
		out.WriteString(">")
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
		if len(it.notes) > 0 || why > 0 {
			fmt.Fprintf(out, `<tr class="note"><td colspan=%d>%s`, span, markup(join(it.notes, "; ")))
		}
		if why > 0 {
			fmt.Fprintf(out, ` <a href="#why-%d">Why</a>`, why)
		}
		fmt.Fprintf(out, `<tr class="more"><td colspan=%d>`, span)
		writeSamples(out, it, palettes[familyIn(it.group.Package, it.group.Name)])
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
