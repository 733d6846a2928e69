package compiled

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/system/brief"
	"github.com/benchrun/benchrun/internal/system/outline"
)

// A decision is one that the compiler printed.
type decision struct {
	line int
	kind record.RemarkKind
	// costly is set for what does not inline, for what escapes, and for a bounds check.
	costly bool
	// subject is the value that may escape, or the cost or other reason of inlining.
	subject string
	// variable marks a subject that was declared, and flow says how it escapes.
	variable bool
	flow     flow
}

// A flow is an expression that lets a value escape.
type flow struct {
	expression, file string
	line             int
}

var (
	diagnostic = regexp.MustCompile(`^((.+?):(\d+)(?::\d+)?): (.*)$`)
	inlines    = regexp.MustCompile(`^can inline (.+?) with (cost \d+) as:`)
	notInlined = regexp.MustCompile(`^cannot inline (\S+|\S+\[.*\]\S*): (?:function too complex: )?(.*)$`)
	flowStep   = regexp.MustCompile(`^ +from (.*) \(.*\) at (.+?):(\d+)(?::\d+)?$`)
)

// longestExpression keeps a closure's whole body out of a remark.
const longestExpression = 60

func excerpt(expression string) string { return brief.Text(expression, longestExpression) }

func (p *parser) readDecision(line string) {
	// Most of a line on inlining is the function's body.
	if head, _, ok := strings.Cut(line, " as: "); ok && strings.Contains(head, ": can inline ") {
		line = head + " as:"
	}
	m := diagnostic.FindStringSubmatch(line)
	if m == nil {
		return
	}
	position, message := m[1], m[4]
	d := &decision{kind: record.Escape, flow: p.flows[position]}
	d.line, _ = strconv.Atoi(m[3]) // the pattern has only digits
	variable, moved := strings.CutPrefix(message, "moved to heap: ")
	escaping, escapes := strings.CutSuffix(message, " escapes to heap")
	staying, stays := strings.CutSuffix(message, " does not escape")
	switch {
	case strings.HasPrefix(message, " "):
		if step := flowStep.FindStringSubmatch(message); step != nil {
			number, _ := strconv.Atoi(step[3])
			p.flows[position] = flow{excerpt(step[1]), p.nameOf(step[2]), number}
		}
		return
	case moved:
		d.subject, d.costly, d.variable = excerpt(variable), true, true
	case escapes:
		d.subject, d.costly = excerpt(escaping), true
	case stays:
		d.subject = excerpt(staying)
	case strings.HasPrefix(message, "Found Is"):
		d.kind, d.costly = record.Bounds, true
	case !d.readInlining(message):
		return
	}
	file := p.nameOf(m[2])
	p.pkg.decisions[file] = append(p.pkg.decisions[file], d)
}

func (d *decision) readInlining(message string) bool {
	m := inlines.FindStringSubmatch(message)
	if d.costly = m == nil; d.costly {
		m = notInlined.FindStringSubmatch(message)
	}
	// An instance for a real type only calls the one for its shape.
	if m == nil || serial.MatchString(outline.WithoutTypeArguments(m[1])) || strings.Contains(m[1], "[") && !strings.Contains(m[1], "go.shape") {
		return false
	}
	d.kind, d.subject = record.Inlining, strings.Replace(excerpt(m[2]), " exceeds budget ", ", limit ", 1)
	return true
}

// decisionsOn lists those of one kind in the declaration around a symbol.
func (p *Program) decisionsOn(s *symbol, kind record.RemarkKind) (found []*decision) {
	decl, ok := p.declarationOf(s)
	all := s.pkg.decisions[s.file]
	i, _ := slices.BinarySearchFunc(all, decl.First, func(d *decision, line int) int { return d.line - line })
	for ; ok && i < len(all) && all[i].line <= decl.Last; i++ {
		if all[i].kind == kind {
			found = append(found, all[i])
		}
	}
	return found
}

// inliningOf returns a remark if the function inlines on one side only.
func (d *Difference) inliningOf(p *pair) []record.Remark {
	before, after := d.base.decisionsOn(p.base, record.Inlining), d.head.decisionsOn(p.head, record.Inlining)
	if before == nil || after == nil || before[0].costly == after[0].costly {
		return nil
	}
	was, is := before[0], after[0]
	text := fmt.Sprintf("now inlines (%s; before: %s)", is.subject, was.subject)
	if is.costly {
		text = fmt.Sprintf("no longer inlines (%s)", is.subject)
	}
	return []record.Remark{{Kind: record.Inlining, Text: text, Costly: is.costly}}
}

func (d *Difference) remarksOn(f *Function) (remarks []record.Remark) {
	if i := slices.IndexFunc(f.pairs, func(p *pair) bool { return p.base != nil }); i >= 0 {
		p := f.pairs[i]
		remarks = slices.Concat(d.inliningOf(p), d.escapesOf(p), d.boundsOf(p))
	}
	for _, p := range f.pairs {
		if p.through != "" {
			remarks = append(remarks, record.Remark{Kind: record.Data, Text: "uses " + p.through + ", which changed"})
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(remarks, func(r record.Remark) bool {
		defer func() { seen[r.Text] = true }()
		return seen[r.Text]
	})
}

// newEscapes lists what escapes in some decisions and not in others. An expression that only one side has is no decision that changed.
func newEscapes(in, others []*decision) []*decision {
	return slices.DeleteFunc(slices.Clone(in), func(d *decision) bool {
		has := func(costly bool) bool {
			return slices.ContainsFunc(others, func(o *decision) bool {
				return o.subject == d.subject && o.costly == costly && o.variable == (d.variable && costly)
			})
		}
		return !d.costly || has(true) || !d.variable && !has(false)
	})
}

func (d *Difference) escapesOf(p *pair) (remarks []record.Remark) {
	before, after := d.base.decisionsOn(p.base, record.Escape), d.head.decisionsOn(p.head, record.Escape)
	for _, e := range newEscapes(after, before) {
		text := e.subject + " now escapes to the heap"
		if e.flow.line > 0 {
			text += fmt.Sprintf(", through %s (%s:%d)", e.flow.expression, path.Base(e.flow.file), e.flow.line)
		}
		remarks = append(remarks, record.Remark{Kind: record.Escape, Text: text, Line: e.line, Costly: true})
	}
	for _, e := range newEscapes(before, after) {
		remarks = append(remarks, record.Remark{Kind: record.Escape, Text: e.subject + " no longer escapes to the heap"})
	}
	return remarks
}

// checksOf counts a function's bounds checks by the text of their lines. If it has loops, only those in one count.
func (p *Program) checksOf(s *symbol) (byText map[string]int, all []*decision, inLoop bool) {
	decl, ok := p.declarationOf(s)
	if !ok {
		return nil, nil, false
	}
	source, byText := p.Sources[s.file], map[string]int{}
	loops := slices.DeleteFunc(slices.Clone(source.FunctionAt(decl.First)), func(b outline.Block) bool { return !b.Loop })
	for _, d := range p.decisionsOn(s, record.Bounds) {
		if len(loops) == 0 || slices.ContainsFunc(loops, func(b outline.Block) bool { return b.First <= d.line && d.line <= b.Last }) {
			byText[source.Text(d.line)]++
			all = append(all, d)
		}
	}
	return byText, all, len(loops) > 0
}

func (d *Difference) boundsOf(p *pair) []record.Remark {
	was, before, _ := d.base.checksOf(p.base)
	is, after, inLoop := d.head.checksOf(p.head)
	if len(before) == len(after) {
		return nil
	}
	r := record.Remark{Kind: record.Bounds, Costly: len(after) > len(before), Text: fmt.Sprintf("bounds checks go from %d to %d", len(before), len(after))}
	if inLoop {
		r.Text += " in a loop"
	}
	for _, check := range after {
		if text := d.head.Sources[p.head.file].Text(check.line); r.Costly && r.Line == 0 && is[text] > was[text] {
			r.Line = check.line
			r.Text += fmt.Sprintf(" (%s:%d)", path.Base(p.head.file), check.line)
		}
	}
	return []record.Remark{r}
}
