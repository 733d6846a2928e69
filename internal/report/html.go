package report

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html"
	"html/template"
	"strings"
	"sync"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
)

var (
	//go:embed assets/page.html
	pageHTML string
	//go:embed assets/page.css
	pageCSS string
	//go:embed assets/page.js
	pageJS string
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Parse(pageHTML))
})

type htmlPage struct {
	Title, Kind, Tally, Policy string
	Tone                       tone
	Headline                   template.HTML
	Findings, Next             []template.HTML
	Errors, Alerts             []htmlAlert
	Charts                     []template.HTML
	Sections                   []htmlSection
	Reasons                    []htmlReason
	Facts, Terms               [][2]template.HTML
	Benchstat, Command         string
	Style                      template.CSS
	Script                     template.JS
	// ChartsFirst and ReasonsFirst put those parts above the tables.
	ChartsFirst, ReasonsFirst bool
}

type htmlAlert struct {
	Label, Output string
	Tone          tone
	Text          template.HTML
}

func (a alert) html() htmlAlert {
	return htmlAlert{a.label, strings.Join(a.output, "\n"), a.tone, markup(a.text)}
}

type htmlSection struct {
	Title, Table template.HTML
	Notes        []template.HTML
}

type htmlReason struct {
	// Number is in its id, and in that of its row.
	Number   int
	HasRow   bool
	Title    template.HTML
	Causes   []htmlCause
	Commands []string
	Flames   []htmlLink
}

type htmlCause struct {
	Text          template.HTML
	Source, Flame string
	Reasons       []template.HTML
	Listing       *record.Listing
}

func (c cause) html() htmlCause {
	h := htmlCause{Text: markup(c.text), Source: c.source, Flame: c.flame, Reasons: mapped(c.reasons, markup)}
	if l := c.listing; l != nil {
		harmless := func(code string) string { return strings.Join(plainLines(code), "\n") }
		h.Listing = &record.Listing{Source: harmless(l.Source), Before: harmless(l.Before), After: harmless(l.After)}
	}
	return h
}

type htmlLink struct {
	Text template.HTML
	URL  string
}

func writeHTML(out *bytes.Buffer, res *compare.Result, opt Options) error {
	d := newDocument(res, opt.Dir)
	return renderHTML(out, d, d.charts(), benchstatText(res))
}

func renderHTML(out *bytes.Buffer, d *document, charts []*chart, benchstat string) error {
	// A checkout may have CRLF line ends, which a browser drops before it hashes the script.
	script := strings.ReplaceAll(pageJS, "\r", "")
	digest := sha256.Sum256([]byte(script))
	links := rowLinks{numbers: map[*record.Entry]int{}, linked: map[int]bool{}}
	for i, e := range d.reasons {
		links.numbers[e.entry] = i + 1
	}
	palettes := d.palettes()
	sections := mapped(d.sections, func(s *section) htmlSection {
		return htmlSection{markup(s.title), htmlTable(s, palettes, links), mapped(s.notes, markup)}
	})
	alsoSaid := []string{"audit"}
	if d.sweeps != nil {
		alsoSaid = append(alsoSaid, "∝")
	}
	pair := func(f fact) [2]template.HTML { return [2]template.HTML{markup(f.name), markup(f.value)} }
	return pageTemplate().Execute(out, htmlPage{
		Title:    d.headline.text(),
		Kind:     plain(string(d.res.Run.Kind)),
		Policy:   fmt.Sprintf("default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-%s'", base64.StdEncoding.EncodeToString(digest[:])),
		Tally:    d.tally.text(),
		Tone:     d.tone,
		Headline: markup(d.headline),
		Findings: mapped(d.findings, markup),
		Errors:   mapped(d.errors, alert.html),
		Alerts:   mapped(d.alerts, alert.html),
		Charts:   mapped(charts, func(c *chart) template.HTML { return template.HTML(c.inline()) }),
		Sections: sections,
		Next:     mapped(d.next, markup),
		Terms:    mapped(d.terms(alsoSaid...), pair),
		Reasons: mapped(d.reasons, func(e explanation) htmlReason {
			causes := mapped(e.causes, cause.html)
			flames := mapped(e.flames, func(l link) htmlLink { return htmlLink{markup(l.text), l.url} })
			return htmlReason{links.numbers[e.entry], links.linked[links.numbers[e.entry]], markup(e.title), causes, e.commands, flames}
		}),
		Facts:        mapped(d.facts(), pair),
		Benchstat:    strings.TrimSpace(benchstat),
		Command:      d.repeatCommand(),
		Style:        template.CSS(chartCSS + pageCSS),
		Script:       template.JS(script),
		ChartsFirst:  !judgesChange(d.res.Run),
		ReasonsFirst: judgesChange(d.res.Run) && len(d.matches) > 20,
	})
}

func markup(p phrase) template.HTML {
	return template.HTML(p.render(html.EscapeString, func(name string) string {
		return "<code>" + strings.ReplaceAll(html.EscapeString(name), "/", "/<wbr>") + "</code>"
	}))
}
