package hotspot

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/benchrun/benchrun/internal/metric"
	"github.com/benchrun/benchrun/internal/record"
)

// A suspect is a function that is known, without any profile, to do something else at head.
type suspect struct {
	declaration
	// function is its full name, and altered is nil if its compiled code is the same.
	function string
	altered  *Alteration
	// loop is the zero value unless one moved the way that the row did.
	loop loopChange
}

// prime reports whether the difference starts in it. The others only inline or use something that changed.
func (s *suspect) prime() bool {
	return s.loop.line > 0 || s.altered.Touched || slices.ContainsFunc(s.altered.Remarks, func(r record.Remark) bool { return r.Kind != record.Bounds })
}

// suspects are those of one head, by the keys of their declarations.
type suspects struct {
	// base and head have their CPU profiles charged to the suspects.
	base, head *subject
	// whole is the row's change in ns/op.
	whole         float64
	byKey         map[string]*suspect
	before, after map[string]work
}

func suspectsOf(base, head *subject) *suspects {
	all := &suspects{base: base, head: head, whole: head.Nanos - base.Nanos, byKey: map[string]*suspect{}}
	all.admit(head.Ran)
	if base.Work != nil && head.Work != nil {
		all.before, all.after = workOf(base), workOf(head)
	}
	for key, w := range all.after {
		loop, ok := changedLoop(all.before[key], w, all.whole)
		if pkg := head.tree.packages[w.file]; ok && all.byKey[key] == nil && pkg != "" {
			all.byKey[key] = &suspect{declaration: w.declaration, function: pkg + "." + w.name}
		}
		if ok && all.byKey[key] != nil {
			all.byKey[key].loop = loop
		}
	}
	all.base, all.head = all.charged(base), all.charged(head)
	return all
}

func (all *suspects) admit(alterations []Alteration) {
	for i, a := range alterations {
		d, ok := all.head.tree.declarationAt(a.File, a.Line)
		if !ok {
			d = declaration{a.Function, a.File, a.Line, a.Line} // as a profile has assembly
		}
		all.byKey[d.key()] = &suspect{declaration: d, function: a.Function, altered: &alterations[i]}
	}
}

// charged returns a side in whose CPU profile a suspect also bears the time of the unchanged functions that it calls more or less often.
func (all *suspects) charged(s *subject) *subject {
	cpu := s.traces[record.CPU]
	if cpu == nil || all.after == nil {
		return s
	}
	passedOver := map[*frame]bool{}
	costsItsCaller := func(f *frame) bool {
		if _, known := passedOver[f]; !known {
			d := s.tree.declarationOf(f)
			_, inBase := all.base.tree.find(d)
			_, inHead := all.head.tree.find(d)
			own := all.byKey[d.key()]
			before, after := all.before[d.key()], all.after[d.key()]
			uncounted := before.name+after.name == "" // as in a package that the change cannot alter
			passedOver[f] = inBase && inHead && (own == nil || !own.prime()) && (moved(before.calls, after.calls) || uncounted && own == nil)
		}
		return passedOver[f]
	}
	charged := *s
	charged.traces = maps.Clone(s.traces)
	charged.traces[record.CPU] = &trace{kind: cpu.kind, stacks: slices.Clone(cpu.stacks), ops: cpu.ops, captures: cpu.captures}
	for i, st := range cpu.stacks {
		k := slices.IndexFunc(st.frames, func(f *frame) bool { return f.user && !costsItsCaller(f) })
		if k >= 0 && all.byKey[s.tree.declarationOf(st.frames[k]).key()] != nil {
			charged.traces[record.CPU].stacks[i].owner = st.frames[k]
		}
	}
	return &charged
}

// leastRest is the part of a row's change that the profiles may leave unexplained before suspects are asked to.
const leastRest = 0.25

// settle makes the causes of a change in time add up to it. What the profiles leave goes to the suspects, if there are any.
func (all *suspects) settle(found []finding) []finding {
	if all.whole == 0 {
		return found
	}
	if len(all.byKey)+len(found) == 0 {
		all.admit(all.head.RanBefore)
		all.base, all.head = all.charged(all.base), all.charged(all.head)
	}
	candidates := slices.SortedFunc(maps.Values(all.byKey), func(a, b *suspect) int { return cmp.Compare(a.key(), b.key()) })
	if slices.ContainsFunc(candidates, (*suspect).prime) {
		candidates = slices.DeleteFunc(candidates, func(s *suspect) bool { return !s.prime() })
		// Time slides between a function and those that inline it, the benchmark among them.
		found = slices.DeleteFunc(found, func(f finding) bool {
			s := all.byKey[f.key]
			return s != nil && !s.prime() || s == nil && isBenchmark(f.File, f.Function) && f.Profile == record.CPU
		})
	}
	along, against := 0.0, 0.0
	for _, f := range found {
		if f.Delta*all.whole > 0 {
			along += f.Delta
		} else {
			against += f.Delta
		}
	}
	rest := all.whole - along - against
	if rest/all.whole > leastRest {
		return all.share(found, candidates, rest)
	}
	for i, f := range found {
		if f.Delta*all.whole > 0 {
			found[i].Delta *= (along + rest) / along
		}
	}
	return found
}

// share gives the rest of a change to the likeliest of some suspects.
func (all *suspects) share(found []finding, candidates []*suspect, rest float64) []finding {
	weights := all.weigh(candidates)
	sum, most := 0.0, slices.Max(append(weights, 0))
	for i := range weights {
		if weights[i] < most/3 {
			weights[i] = 0
		}
		sum += weights[i]
	}
	for i, s := range candidates {
		if weights[i] == 0 {
			continue
		}
		k := slices.IndexFunc(found, func(f finding) bool { return f.key == s.key() && f.Profile == record.CPU })
		if k < 0 {
			line := all.telltale(s)
			k, found = len(found), append(found, finding{key: s.key(), Cause: record.Cause{
				Function: s.function, File: s.file, Line: line, Source: clip(all.head.tree.source(s.file).Text(line)),
				Unit: metric.Time, Profile: record.CPU, Touched: s.altered != nil && s.altered.Touched,
			}})
		}
		part := rest * weights[i] / sum
		found[k].Estimated = math.Abs(part) > math.Abs(found[k].Delta)
		found[k].Delta += part
	}
	return found
}

// weigh says how much speaks for each suspect, in parts of the row's change. What is exact counts for more than a profile's hint.
func (all *suspects) weigh(candidates []*suspect) []float64 {
	const exact, faint = 3, 0.02
	costs := func(s *subject) (functions map[string]*functionCost) {
		if gauges[0].reads(s) {
			functions = s.breakdown(record.CPU, amount).functions
		}
		return functions
	}
	before, after := costs(all.base), costs(all.head)
	weights := make([]float64, len(candidates))
	for i, s := range candidates {
		was, is := cmp.Or(before[s.key()], &functionCost{}).cost, cmp.Or(after[s.key()], &functionCost{}).cost
		size := max(was, is) / max(all.base.Nanos, all.head.Nanos)
		weight := faint + size/2 + min(max(0, (is-was)/all.whole), 1)
		if l := s.loop; l.line > 0 {
			weight += exact * min(max(was, is)*math.Abs(l.after-l.before)/max(l.before, l.after)/math.Abs(all.whole), 1)
		}
		if remarks := all.remarksOn(s, metric.Time); slices.ContainsFunc(remarks, func(r record.Remark) bool { return r.Kind != record.Data }) {
			weight += exact
		}
		weights[i] = weight * weight
	}
	return weights
}

// remarksOn lists those of the compiler's that could explain the row of a unit.
func (all *suspects) remarksOn(s *suspect, unit metric.Unit) []record.Remark {
	if s.altered == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.altered.Remarks), func(r record.Remark) bool {
		if unit != metric.Time {
			return r.Kind == record.Bounds
		}
		return r.Kind != record.Data && r.Costly != (all.whole > 0)
	})
}

// telltale is the line of a suspect that says most: a loop's, a remark's, or the first that was edited.
func (all *suspects) telltale(s *suspect) int {
	line := s.loop.line
	for _, r := range all.remarksOn(s, metric.Time) {
		line = cmp.Or(line, r.Line)
	}
	for i := s.first; line == 0 && i <= s.last; i++ {
		if all.head.Touched != nil && all.head.Touched(s.file, i, i) {
			line = i
		}
	}
	return cmp.Or(line, s.first)
}

// describe adds what is known exactly of a cause, and its code.
func (all *suspects) describe(f finding) record.Cause {
	c, s := f.Cause, all.byKey[f.key]
	if source := all.head.tree.source(c.File); c.Source != "" && clip(source.Text(c.Line)) == c.Source {
		c.Listing = &record.Listing{Source: excerpt(source.Lines, c.Line)}
	}
	if s == nil {
		return c
	}
	if c.Compiler = record.Texts(all.remarksOn(s, c.Unit)); s.loop.line > 0 && c.Unit == metric.Time {
		c.Loop = s.loop.String()
	}
	if s.altered != nil && c.Listing != nil {
		c.Listing.Before, c.Listing.After = differingParts(s.altered.Assembly())
	}
	return c
}
