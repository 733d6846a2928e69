package report

import (
	_ "embed"
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/record"
)

// chartCSS has the colours, light and dark, of the page and of every chart.
//
//go:embed assets/chart.css
var chartCSS string

// The widths of charts. A narrow one can be read on a phone, and two fit side by side in Markdown.
const (
	narrowChart = 400
	// timelineChart is the widest whose text a phone can still show.
	timelineChart = 480
	wideChart     = 820
)

// mostCharts bounds the size of a report.
const mostCharts = 48

// chart is an SVG drawing. Its colours come from CSS classes.
type chart struct {
	file, title, subtitle string
	width, height         int
	shapes                strings.Builder
}

type point struct{ x, y float64 }

func newChart(kind, title, subtitle string, width, height int) *chart {
	c := &chart{file: record.FileName(kind + " " + title + " " + subtitle), title: clip(plain(title), longestName), subtitle: clip(plain(subtitle), 100), width: width, height: height}
	c.label(14, 22, "title", clip(c.title, width/8))
	c.label(14, 38, "faint", clip(c.subtitle, width/7))
	return c
}

// charts draws cost against size, or against history.
func (d *document) charts() []*chart {
	var charts []*chart
	if kind := d.res.Run.Kind; kind == record.History || kind == record.Bisect {
		revisions, timelines := d.revisionsBySide(), timelinesOf(d.matches)
		for _, commits := range timelines[:min(len(timelines), mostCharts)] {
			if !d.confirms(commits[0]) {
				charts = append(charts, historyChart(commits, revisions))
			}
		}
	}
	palettes := d.palettes()
	for _, s := range d.sweeps[:min(len(d.sweeps), mostCharts)] {
		charts = append(charts, growthChart(d.names.of(s.Package, s.Name), s, palettes[familyIn(s.Package, s.Name)]))
	}
	return filter(charts, func(c *chart) bool { return c != nil })
}

// family is a top-level benchmark.
type family struct{ pkg, name string }

func familyIn(pkg, benchmark string) family {
	top, _, _ := strings.Cut(benchmark, "/")
	return family{pkg, top}
}

// palette lists a family's sides, each of which keeps one colour in all its charts.
type palette []string

func (p palette) class(side string) string {
	const colours = 8
	return fmt.Sprint("s", slices.Index(p, side)%colours)
}

func (d *document) palettes() map[family]palette {
	palettes := map[family]palette{}
	for _, g := range d.res.Run.Groups {
		f := familyIn(g.Package, g.Name)
		for _, e := range g.Entries {
			if !slices.Contains(palettes[f], e.Side) {
				palettes[f] = append(palettes[f], e.Side)
			}
		}
	}
	return palettes
}

func (c *chart) path() string { return chartsDir + "/" + c.file + ".svg" }

func (c *chart) svg(attributes, style string) string {
	return fmt.Sprintf(`<svg%s class="chart" viewBox="0 0 %d %d" width="%[2]d" height="%[3]d" role="img" aria-label="%s">%s%s</svg>`,
		attributes, c.width, c.height, html.EscapeString(c.title+": "+c.subtitle), style, c.shapes.String())
}

func (c *chart) inline() string { return c.svg("", "") }

// standalone has its own background, so that it can be read on any page.
func (c *chart) standalone() string {
	return c.svg(` xmlns="http://www.w3.org/2000/svg"`, "<style>"+chartCSS+`</style><rect width="100%" height="100%" rx="6" class="paper"/>`) + "\n"
}

func (c *chart) label(x, y float64, class, text string) {
	fmt.Fprintf(&c.shapes, `<text x="%.0f" y="%.0f" class="%s">%s</text>`, x, y, class, html.EscapeString(text))
}

func (c *chart) polyline(class string, points ...point) {
	coordinates := mapped(points, func(p point) string { return fmt.Sprintf("%.0f,%.0f", p.x, p.y) })
	fmt.Fprintf(&c.shapes, `<polyline class="%s" points="%s"/>`, class, strings.Join(coordinates, " "))
}

func (c *chart) gridLine(x1, y1, x2, y2 float64, heavy bool) {
	class := "grid"
	if heavy {
		class = "zero"
	}
	c.polyline(class, point{x1, y1}, point{x2, y2})
}

func (c *chart) dot(x, y float64, class string, tip phrase) {
	fmt.Fprintf(&c.shapes, `<circle cx="%.0f" cy="%.0f" r="3.5" class="%s"><title>%s</title></circle>`, x, y, class, html.EscapeString(tip.text()))
}
