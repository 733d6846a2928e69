package report

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/compare"
)

// markdownLimit leaves room, under GitHub's 65,536 characters for a comment,
// for the lines that close a part and for what a CI job adds.
const markdownLimit = 62000

// attachments are what report.md has beside it in the run folder.
type attachments struct {
	charts    []*chart
	benchstat string
}

func writeMarkdown(out *bytes.Buffer, res *compare.Result, opt Options) error {
	out.WriteString(renderMarkdown(newDocument(res, opt.Dir), nil))
	return nil
}

// renderMarkdown shares the limit among the parts, and gives the tables what
// is left. With no attachments it refers to no file.
func renderMarkdown(d *document, beside *attachments) string {
	top := "## " + markdown(d.headline) + "\n\n"
	if d.tally != "" {
		top += markdown(d.tally) + "\n\n"
	}
	top += fit(mapped(d.errors, markdownAlert), 5000, "error") +
		fit(mapped(d.findings, func(p phrase) string { return "- " + markdown(p) + "\n" }), 10000, "finding") +
		fit(mapped(d.alerts, markdownAlert), 14000, "alert") +
		fit(mapped(d.next, func(p phrase) string { return "**Next:** " + markdown(p) + "\n\n" }), 3000, "step")
	explained := filter(d.reasons, func(e explanation) bool { return beside != nil || e.causes != nil })
	reasons := fit(mapped(explained, func(e explanation) string { return markdownReason(e, beside != nil) }), 10000, "profile")
	if reasons != "" {
		reasons = "### Why\n\n" + reasons
	}
	item := func(f fact) string { return "- " + markdown(f.name) + ": " + markdown(f.value) + "\n" }
	how := fit(mapped(d.facts(), item), 5000, "fact")
	if command := d.repeatCommand(); command != "" {
		how += fit([]string{fenced("sh", command)}, 3000, "command")
	}
	how += "Terms:\n\n" + fit(mapped(d.terms(), item), 3000, "term")
	charts, stats := "", ""
	if beside == nil {
		how = folded("How this was measured", how)
	} else {
		how = "### How this was measured\n\n" + how
		charts = fit(mapped(beside.charts, func(c *chart) string {
			return fmt.Sprintf("![%s](%s)\n", strings.NewReplacer("[", "(", "]", ")").Replace(markdownWords(c.title)), c.path())
		}), 8000, "chart")
	}
	tables := markdownTables(d.sections, beside == nil, markdownLimit-len(top)-len(charts)-len(reasons)-len(how))
	if beside != nil && len(d.sections) > 0 {
		stats = "### benchstat\n\n" + fenced("", strings.TrimSpace(beside.benchstat))
		if len(top)+len(charts)+len(tables)+len(reasons)+len(stats)+len(how) > markdownLimit {
			stats = "### benchstat\n\nThe table is in [benchstat.txt](benchstat.txt).\n\n"
		}
	}
	return strings.TrimRight(top+charts+tables+reasons+stats+how, "\n") + "\n"
}

// fit joins the first blocks that fit in room, and says how many did not.
func fit(blocks []string, room int, noun string) string {
	if len(blocks) == 0 {
		return ""
	}
	var out strings.Builder
	for i, block := range blocks {
		if out.Len()+len(block) > room {
			return out.String() + "\n" + omitted(len(blocks)-i, noun)
		}
		out.WriteString(block)
	}
	return strings.TrimRight(out.String(), "\n") + "\n\n"
}

func omitted(n int, noun string) string {
	return fmt.Sprintf("_Left out for length: %s. The run folder's report.html has everything._\n\n", count(n, noun))
}

func markdownAlert(a alert) string {
	text := fmt.Sprintf("**%s:** %s\n\n", capitalised(a.label), markdown(a.text))
	if a.output != nil {
		text += fenced("", clip(strings.Join(a.output, "\n"), 2000))
	}
	return text
}

func markdownReason(e explanation, linked bool) string {
	text := markdown(e.title) + "\n\n"
	for _, c := range e.causes {
		text += "- " + markdown(c.text)
		if c.source != "" {
			text += ": " + markdownCode(c.source)
		}
		text += "\n"
		for _, reason := range c.reasons {
			text += "  - " + markdown(reason) + "\n"
		}
	}
	if linked && e.flames != nil {
		text += "- Flame graphs: " + strings.Join(mapped(e.flames, func(l link) string { return "[" + markdown(l.text) + "](<" + l.url + ">)" }), ", ") + "\n"
	}
	if text = strings.TrimRight(text, "\n") + "\n\n"; linked && e.commands != nil {
		text += fenced("sh", strings.Join(e.commands, "\n"))
	}
	return text
}

// markdownTables writes items in order until room runs out. fold hides the routine ones behind a click.
func markdownTables(sections []*section, fold bool, room int) string {
	var out strings.Builder
	left := 0
	table := func(s *section, items []item, title string) string {
		if left > 0 || len(items) == 0 {
			left += len(items)
			return ""
		}
		noted := slices.ContainsFunc(items, func(it item) bool { return len(it.notes) > 0 })
		text := []byte(title + markdownHeader(s.columns, noted))
		notes := strings.Join(mapped(s.notes, func(note phrase) string { return "Note: " + markdown(note) + "\n\n" }), "")
		for i, it := range items {
			lines := markdownItem(it, noted)
			if out.Len()+len(text)+len(lines)+len(notes) > room {
				if left = len(items) - i; i == 0 {
					return ""
				}
				break
			}
			text = append(text, lines...)
		}
		return string(text) + "\n" + notes
	}
	for _, s := range sections {
		title := ""
		if s.title != "" {
			title = "### " + markdown(s.title) + "\n\n"
		}
		out.WriteString(table(s, filter(s.items, func(it item) bool { return !fold || !it.routine }), title))
		routine := filter(s.items, func(it item) bool { return fold && it.routine })
		if text := table(s, routine, ""); text != "" {
			out.WriteString(folded(string(routineTally(routine)), text))
		}
	}
	if left > 0 {
		out.WriteString(omitted(left, "row"))
	}
	return out.String()
}

func markdownHeader(columns []column, noted bool) string {
	if noted {
		columns = slices.Concat(columns, []column{{title: "notes"}})
	}
	rule := mapped(columns, func(c column) string {
		if c.role.alignsRight() {
			return "--:"
		}
		return "---"
	})
	return markdownRow(mapped(columns, func(c column) string { return markdown(c.title) })) + markdownRow(rule)
}

func markdownItem(it item, noted bool) string {
	text := ""
	for i, l := range it.lines {
		cells := mapped(l.cells, func(c cell) string {
			if c.tone == bad && c.text != "" {
				return "**" + markdown(c.text) + "**"
			}
			return markdown(c.text)
		})
		if noted && i == 0 {
			cells = append(cells, markdown(join(it.notes, "; ")))
		} else if noted {
			cells = append(cells, "")
		}
		text += markdownRow(cells)
	}
	return text
}

// markdownRow escapes bars, which end a cell even inside a code span.
func markdownRow(cells []string) string {
	return "| " + strings.Join(mapped(cells, func(s string) string { return strings.ReplaceAll(s, "|", `\|`) }), " | ") + " |\n"
}

func markdown(p phrase) string { return p.render(markdownWords, markdownCode) }

// markdownWords escapes markup. A word joiner after @ and # keeps a commit's
// subject from notifying a user or linking an issue.
var markdownWords = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "](", `\]\(`, "![", `!\[`, "~", `\~`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "@", "@&#8288;", "#", "#&#8288;",
).Replace

var backticks = regexp.MustCompile("`+")

// fenceFor is a run of at least n backticks that is longer than any in s.
func fenceFor(s string, n int) string {
	for _, run := range backticks.FindAllString(s, -1) {
		n = max(n, len(run)+1)
	}
	return strings.Repeat("`", n)
}

func markdownCode(s string) string {
	fence := fenceFor(s, 1)
	if len(fence) > 1 {
		s = " " + s + " "
	}
	return fence + s + fence
}

func fenced(language, text string) string {
	fence := fenceFor(text, 3)
	return fence + language + "\n" + text + "\n" + fence + "\n\n"
}

func folded(summary, body string) string {
	return "<details><summary>" + summary + "</summary>\n\n" + body + "</details>\n\n"
}
