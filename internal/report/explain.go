package report

import (
	"cmp"
	"math"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// explanation is what the profiles say about one side of one benchmark.
type explanation struct {
	// entry is the side that it explains.
	entry  *record.Entry
	title  phrase
	causes []cause
	// commands open the profiles in pprof.
	commands []string
	flames   []link
}

type cause struct {
	text   phrase
	source string
	// reasons are what the compiler and the counts say of it.
	reasons []phrase
	listing *record.Listing
	// flame is the address of its flame graph, opened at its function.
	flame string
}

type link struct {
	text phrase
	url  string
}

func (d *document) explain(matches []*match) {
	var previous *record.Entry
	for _, m := range matches {
		e := explanation{entry: m.entry, title: m.label}
		base := m.table.Group.Entries[0]
		ranking := d.res.Run.Kind.Ranks()
		if ranking && base != m.entry && base != previous && base.Hotspots != nil {
			d.reasons = append(d.reasons, explanation{entry: base, title: literal(m.name) + " (" + literal(base.Side) + ")", causes: d.hotspotLines(base)})
		}
		previous = base
		if m.entry != base {
			e.title += " against " + literal(base.Side)
		}
		shown := []record.ProfileKind{}
		for _, r := range m.rows {
			limit := 2
			if r.Unit == metric.Time {
				limit = 3
			}
			leading := leadingCauses(r, limit)
			for i, c := range leading {
				e.causes = append(e.causes, cause{causeLine(r, c, i == 0), sourceLine(c.Source), reasonsFor(c), c.Listing, d.flameAt(m.entry, c.Profile, c.Function)})
				shown = append(shown, c.Profile)
			}
			e.causes = append(e.causes, remainder(r, leading)...)
		}
		for i, p := range m.entry.Profiles {
			words := []string{"go", "tool", "pprof"}
			name := profileName(p.Kind)
			k := slices.IndexFunc(base.Profiles, func(b record.Profile) bool { return b.Kind == p.Kind })
			if k >= 0 && m.entry != base {
				words = append(words, "-diff_base", d.file(base.Profiles[k].Path))
				e.flames = append(e.flames, d.flame(name+" difference", p)...)
				e.flames = append(e.flames, d.flame(name+" of "+literal(base.Side), base.Profiles[k])...)
			} else {
				e.flames = append(e.flames, d.flame(name, p)...)
			}
			if slices.Contains(shown, p.Kind) || len(shown) == 0 && i == 0 {
				e.commands = append(e.commands, shellLine(append(words, d.file(p.Path))...))
			}
		}
		if e.causes == nil && e.commands != nil && m.lead.Verdict.Changed() {
			e.causes = []cause{{text: "no function stands out from the profile's noise"}}
		}
		if ranking || !m.lead.Verdict.Changed() {
			e.causes = append(e.causes, d.hotspotLines(m.entry)...)
		}
		if e.causes != nil || e.commands != nil {
			d.reasons = append(d.reasons, e)
		}
	}
}

func sourceLine(text string) string {
	return clip(plain(strings.TrimSpace(strings.ReplaceAll(text, "\t", " "))), 200)
}

// mostReasons keeps a function that was rewritten from filling a report.
const mostReasons = 4

func reasonsFor(c record.Cause) []phrase {
	reasons := filter(append([]string{c.Loop}, c.Compiler...), func(text string) bool { return text != "" })
	return mapped(reasons[:min(len(reasons), mostReasons)], func(text string) phrase { return prose(clip(text, longestName)) })
}

// remainder is a line for what the causes on show leave of a change in time, if that is much.
func remainder(r *compare.Row, shown []record.Cause) []cause {
	if r.Unit != metric.Time || len(shown) == 0 || r.BaseValue == nil || r.HeadValue == nil {
		return nil
	}
	whole := r.Paired() - *r.BaseValue
	rest := whole
	for _, c := range shown {
		rest -= c.Delta
	}
	if math.Abs(rest) <= math.Abs(whole)/10 {
		return nil
	}
	return []cause{{text: "the rest · " + difference(rest, r.Unit) + ", in smaller parts"}}
}

// hotspotLines are "42% of time · parse (parse.go:12) 120 ns/op", for a side's dearest lines.
func (d *document) hotspotLines(e *record.Entry) (lines []cause) {
	for _, alike := range partition(e.Hotspots, func(h record.Hotspot) metric.Unit { return h.Unit }) {
		limit := map[metric.Unit]int{metric.Time: 3, metric.Bytes: 2, metric.Retained: 2}[alike[0].Unit]
		kind := map[metric.Unit]record.ProfileKind{metric.Time: record.CPU, metric.Bytes: record.Heap, metric.Retained: record.Kept}[alike[0].Unit]
		// One function's lines must not crowd out the other functions, so each has one place until there is room.
		functions := partition(alike, func(h record.Hotspot) string { return h.Function })
		if len(functions) < limit {
			functions = mapped(alike, func(h record.Hotspot) []record.Hotspot { return []record.Hotspot{h} })
		}
		sums := mapped(functions, sumOfLines)
		slices.SortStableFunc(sums, func(a, b record.Hotspot) int { return cmp.Compare(b.Share, a.Share) })
		for _, h := range sums[:min(len(sums), limit)] {
			at := site(record.Cause{Function: h.Function, File: h.File, Line: h.Line})
			text := sayf("%.0f%% of %s · %s %s/op", 100*h.Share, measure(h.Unit), at, amount(h.Value, h.Unit))
			lines = append(lines, cause{text: text, source: sourceLine(h.Source), reasons: calledFrom(h), flame: d.flameAt(e, kind, h.Function)})
		}
	}
	return lines
}

// sumOfLines is a function's dearest line, with the cost of all those given.
func sumOfLines(lines []record.Hotspot) record.Hotspot {
	sum := lines[0]
	for _, h := range lines[1:] {
		sum.Value, sum.Share = sum.Value+h.Value, sum.Share+h.Share
	}
	return sum
}

// calledFrom names a hotspot's callers, other than the benchmark itself.
func calledFrom(h record.Hotspot) []phrase {
	callers := filter(h.Callers, func(c record.Caller) bool { return !strings.HasSuffix(c.File, "_test.go") })
	if callers == nil {
		return nil
	}
	return []phrase{list(mapped(callers, func(c record.Caller) phrase {
		return sayf("%.0f%% from %s", 100*c.Share, site(record.Cause{Function: c.Function, File: c.File, Line: c.Line}))
	}), 3)}
}

// leadingCauses returns the largest few, but starts with one that moved the way the row did.
func leadingCauses(r *compare.Row, limit int) []record.Cause {
	causes := slices.Clone(r.Causes)
	if r.BaseValue != nil && r.HeadValue != nil {
		if i := slices.IndexFunc(causes, func(c record.Cause) bool { return c.Delta*(r.Paired()-*r.BaseValue) > 0 }); i > 0 {
			causes = slices.Concat(causes[i:i+1], causes[:i], causes[i+1:])
		}
	}
	return causes[:min(len(causes), limit)]
}

func profileName(kind record.ProfileKind) phrase {
	if kind == record.CPU {
		return "CPU"
	}
	return prose(string(kind))
}

// file is the way to a file of the run folder, in a form that no command takes for a flag.
func (d *document) file(name string) string {
	joined := path.Join(filepath.ToSlash(d.dir), name)
	if strings.HasPrefix(joined, "-") {
		return "./" + joined
	}
	return joined
}

func (d *document) flame(text phrase, p record.Profile) []link {
	if !filepath.IsLocal(p.Flame) {
		return nil
	}
	return []link{{text, (&url.URL{Path: d.file(p.Flame)}).String()}}
}

// flameAt is the address of a side's flame graph, opened at a function, or "" if it has none.
func (d *document) flameAt(e *record.Entry, kind record.ProfileKind, function string) string {
	for _, p := range e.Profiles {
		if links := d.flame("", p); p.Kind == kind && links != nil {
			return links[0].url + "?" + url.Values{"p": {"^" + regexp.QuoteMeta(function) + "$"}}.Encode()
		}
	}
	return ""
}

// causeLine is "+24% · checksum (hash.go:41) +2.7 µs/op". Only the row's first cause has its change.
func causeLine(r *compare.Row, c record.Cause, first bool) phrase {
	lead := phrase("also")
	if first && r.Interval != nil {
		lead = roughChange(r.Ratio)
	} else if first {
		lead = measure(r.Unit)
	}
	text := sayf("%s · %s %s", lead, site(c), difference(c.Delta, c.Unit))
	if c.Profile == record.Block || c.Profile == record.Mutex {
		text += " waiting"
	}
	if c.Estimated {
		text += " (estimated)"
	}
	if c.Touched {
		text += " · touched by the patch"
	}
	return text
}

// site is "checksum (hash.go:41)": the function without its package.
func site(c record.Cause) phrase {
	qualified, _, _ := strings.Cut(c.Function, "[")
	name := c.Function[strings.LastIndex(qualified, "/")+1:]
	if _, rest, found := strings.Cut(name, "."); found {
		name = rest
	}
	if c.File == "" {
		return literal(name)
	}
	return sayf("%s (%s:%d)", literal(name), clip(c.File, longestName), c.Line)
}
