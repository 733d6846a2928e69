package plan

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/gobuild/compiled"
	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/record"
)

// A Changed is one of the user's functions whose compiled form differs in a head.
type Changed struct {
	record.Change
	Code *compiled.Function

	importPath string
	// ran is set once anything has been seen to run it.
	ran bool
}

type changeKey struct {
	side, file string
	line       int
}

func keyOf(side string, f *compiled.Function) changeKey { return changeKey{side, f.File, f.First} }

// noteChanges keeps those of a contrast's functions that are the user's product.
func (p *Planner) noteChanges(c *contrast) {
	if c.Difference == nil {
		return
	}
	if p.changed == nil {
		p.changed = map[changeKey]*Changed{}
	}
	head := c.change.head
	importPaths := map[string]string{}
	for name := range c.packages {
		dir, _ := head.inTree(c.head.Inputs[name].Dir)
		importPaths[dir] = name
	}
	for _, f := range c.Functions {
		importPath, key := importPaths[path.Dir(f.File)], keyOf(head.Label, f)
		if p.changed[key] != nil || importPath == "" || !head.Tree.Has(f.File) || strings.HasSuffix(f.File, "_test.go") {
			continue
		}
		p.changed[key] = &Changed{Code: f, importPath: importPath, Change: record.Change{
			Function: importPath + "." + f.Name, File: f.File, Line: f.First, Side: head.Label, Benchmarks: []string{}, Compiler: record.Texts(f.Remarks),
		}}
	}
}

// Changes lists the changed functions in the order of their files, with the benchmarks that Count saw run them.
func (p *Planner) Changes() []*Changed {
	return slices.SortedFunc(maps.Values(p.changed), func(a, b *Changed) int {
		return cmp.Or(cmp.Compare(a.Side, b.Side), cmp.Compare(a.File, b.File), a.Line-b.Line)
	})
}

// Ran lists the changed functions that a head of a job runs while its timer is on, and those that it runs only before.
func (p *Planner) Ran(side *measure.Side) (timed, untimed []*Changed) {
	probe := p.probes[side]
	if probe == nil {
		return nil, nil
	}
	for _, f := range probe.reach {
		switch c := p.changed[keyOf(side.Entry.Side, f)]; {
		case c == nil:
		case probe.timed[f]:
			timed = append(timed, c)
		case probe.ran[f]:
			untimed = append(untimed, c)
		}
	}
	return timed, untimed
}
