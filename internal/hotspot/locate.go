package hotspot

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/system/brief"
)

// longestSource keeps a generated line from swamping a report.
const longestSource = 200

// site is the lines of a function that have one text. Edits shift their
// numbers, so text is what the sides have in common.
type site struct {
	delta float64
	// base and head are each side's dearest such line, or nil.
	base, head *frame
}

// locate names the function, and the line that moved most in the direction of
// the change. The line is head's, unless head has nothing in its place.
func (c change) locate(base, head *tree) record.Cause {
	s := slices.MaxFunc(c.sites(base, head), func(a, b *site) int { return cmp.Compare(a.delta*c.delta, b.delta*c.delta) })
	if s.head != nil {
		return head.cause(c.head.declaration, s.head, s.head.line)
	}
	if d, declared := c.atHead(head); declared {
		if line, ok := head.counterpart(d, base, c.base.declaration, s.base.line); ok {
			return head.cause(d, s.base, line)
		}
	}
	return base.cause(c.base.declaration, s.base, s.base.line)
}

func (c change) sites(base, head *tree) []*site {
	var sites []*site
	byText := map[string]*site{}
	siteOf := func(t *tree, f *frame) *site {
		text := t.source(f.file).Text(f.line)
		if byText[text] == nil {
			byText[text] = &site{}
			sites = append(sites, byText[text])
		}
		return byText[text]
	}
	for _, f := range c.base.dearestLast() {
		s := siteOf(base, f)
		s.base, s.delta = f, s.delta-c.base.lines[f]
	}
	for _, f := range c.head.dearestLast() {
		s := siteOf(head, f)
		s.head, s.delta = f, s.delta+c.head.lines[f]
	}
	return sites
}

func (a *functionCost) dearestLast() []*frame {
	return slices.SortedFunc(maps.Keys(a.lines), func(f, g *frame) int {
		return cmp.Or(cmp.Compare(a.lines[f], a.lines[g]), f.line-g.line)
	})
}

func (t *tree) cause(d declaration, f *frame, line int) record.Cause {
	if line < d.first || line > d.last {
		line = d.first
	}
	return record.Cause{Function: t.fullName(d, f), File: d.file, Line: line, Source: clip(t.source(d.file).Text(line))}
}

func clip(text string) string { return brief.Text(text, longestSource) }

// atHead returns the function as head declares it, whether or not head ran it.
func (c change) atHead(head *tree) (declaration, bool) {
	if c.head.lines != nil {
		return c.head.declaration, true
	}
	return head.find(c.base.declaration)
}

// touched reports whether the patch edited or removed the function.
func (c change) touched(head *subject) bool {
	if head.Touched == nil {
		return false
	}
	if d, declared := c.atHead(head.tree); declared {
		return head.Touched(d.file, d.first, d.last)
	}
	return head.tree.source(c.base.file).Lines == nil || head.Touched(c.base.file, 1, math.MaxInt32)
}
