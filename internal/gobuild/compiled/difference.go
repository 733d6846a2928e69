package compiled

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/system/outline"
)

// A Function is a declaration of head's whose compiled form is new, or differs, or uses data that does.
type Function struct {
	// Name has no package. File is as Parse named it.
	Name, File  string
	First, Last int
	// Places are the blocks that show, in a count, that its changed part ran. If nil, no count can show that.
	Places []outline.Place
	// Remarks are what the compiler decided differently.
	Remarks []record.Remark

	pairs []*pair
	// holders has the symbols with its code: its own, and those that inline it.
	holders []*symbol
}

// A Difference is what sets head's program apart from base's.
type Difference struct {
	// Functions are in the order of their files and lines.
	Functions []*Function

	base, head *Program
	pairs      map[[2]*symbol]*pair
	byPlace    map[outline.Place]*Function
	// startup is what initialisers and TestMain can reach, and benchmarks has the symbols of each.
	startup    map[*symbol]bool
	benchmarks map[string][]*symbol
}

// A pair is one symbol on both sides. One that is new has no base.
type pair struct {
	base, head *symbol
	users      []*pair
	differs    bool
	// through is the variable or type that makes it differ, if that is not the symbol itself.
	through string
}

// serial matches the numbers that the compiler gives to closures, temporaries and local types, which any edit may shift.
var serial = regexp.MustCompile(`(stmp_|\.func|\.gowrap|\.deferwrap|-range|\.jump|\.gobytes\.|·|\.)\d+`)

// named reports whether a function can be found on the other side by its name.
func (s *symbol) named() bool { return s.text && !s.numbered }

// local is a function's name in its package.
func local(name string) string {
	name = outline.WithoutTypeArguments(name)
	_, name, _ = strings.Cut(name[strings.LastIndexByte(name, '/')+1:], ".")
	return name
}

// Compare pairs the two programs' functions by name, and all else by where those point, so that renumbering is no change.
func Compare(base, head *Program) *Difference {
	d := &Difference{
		base: base, head: head, pairs: map[[2]*symbol]*pair{}, byPlace: map[outline.Place]*Function{},
		startup: map[*symbol]bool{}, benchmarks: map[string][]*symbol{},
	}
	known := map[string]bool{}
	for s := range base.all {
		if s.text {
			known[outline.WithoutTypeArguments(s.name)] = true
		} else if s.startsUp() && head.find(s.name, nil) == nil {
			d.pair(nil, s)
			d.startup[s] = false
		}
	}
	for s := range head.all {
		old := base.find(s.name, nil)
		switch {
		case s.startsUp():
			d.pair(old, s)
			head.reach(d.startup, s)
		case !s.named() || s.wrapper:
		case old != nil:
			p := d.pair(old, s)
			p.differs = p.differs || d.inliningOf(p) != nil
		case head.blocksOf(s) != nil && !known[outline.WithoutTypeArguments(s.name)]: // a new instance is only its caller's change
			d.pair(nil, s)
		}
		if decl, ok := head.declarationOf(s); ok && s.text && strings.HasSuffix(s.file, "_test.go") {
			d.benchmarks[decl.Name] = append(d.benchmarks[decl.Name], s)
		}
	}
	head.reach(d.startup, d.benchmarks["TestMain"]...)
	d.blameUsers()
	d.Functions = slices.SortedFunc(maps.Values(d.byPlace), func(a, b *Function) int { return cmp.Or(cmp.Compare(a.File, b.File), a.First-b.First) })
	for _, f := range d.Functions {
		slices.SortFunc(f.pairs, func(a, b *pair) int { return cmp.Compare(a.head.name, b.head.name) })
		f.Remarks = d.remarksOn(f)
	}
	d.findHolders()
	return d
}

func (d *Difference) findHolders() {
	byFile := map[string][]*Function{}
	for _, f := range d.Functions {
		// Nothing inlines what has no source of the user's.
		if f.Places != nil {
			byFile[f.File] = append(byFile[f.File], f)
		}
	}
	for s := range d.head.all {
		for _, o := range s.origins {
			functions := byFile[o.file]
			i, _ := slices.BinarySearchFunc(functions, o.line, func(f *Function, line int) int { return f.Last - line })
			if i == len(functions) || functions[i].First > o.line {
				continue
			}
			if f := functions[i]; f.holders[len(f.holders)-1] != s {
				f.holders = append(f.holders, s)
			}
		}
	}
}

// pair compares two symbols, and pairs what they point to.
func (d *Difference) pair(base, head *symbol) *pair {
	key := [2]*symbol{base, head}
	if p := d.pairs[key]; p != nil {
		return p
	}
	p := &pair{base: base, head: head}
	d.pairs[key] = p
	// A method that is added shows when it runs. One that is gone cannot.
	gone := func(method string) bool { return !slices.Contains(head.methods, method) }
	if p.differs = base == nil || base.digest != head.digest || len(base.refs) != len(head.refs) || slices.ContainsFunc(base.methods, gone); p.differs {
		return p
	}
	for i, r := range head.refs {
		was, is := base.refs[i].name, r.name
		from, to := d.base.find(was, base.pkg), d.head.find(is, head.pkg)
		switch {
		case from == nil || to == nil || to.named():
			p.differs = p.differs || was != is
		case was != is && serial.ReplaceAllString(was, "$1") != serial.ReplaceAllString(is, "$1"):
			p.differs = true
		default:
			used := d.pair(from, to)
			used.users = append(used.users, p)
		}
	}
	return p
}

// blameUsers passes each difference on to the nearest function that can be counted or named.
func (d *Difference) blameUsers() {
	pending := slices.DeleteFunc(slices.Collect(maps.Values(d.pairs)), func(p *pair) bool { return !p.differs })
	slices.SortFunc(pending, func(a, b *pair) int { return cmp.Compare(a.head.name, b.head.name) })
	for i := 0; i < len(pending); i++ {
		p := pending[i]
		s := p.head
		if blocks := d.head.blocksOf(s); blocks != nil || s.named() || s.startsUp() {
			d.add(p, blocks)
			continue
		}
		if p.through == "" && !s.text {
			p.through = spelling(s.name)
		}
		for _, user := range p.users {
			if !user.differs {
				user.differs, user.through, pending = true, p.through, append(pending, user)
			}
		}
	}
}

var declared = regexp.MustCompile(`^(type:)?(?:[^:*\[\s]*/)?([\w%]+\.\w+)$`)

// spelling is how the user would name a variable or a type, or "" if the compiler made it up.
func spelling(name string) string {
	m := declared.FindStringSubmatch(name)
	if m == nil {
		return ""
	}
	return strings.Replace(m[1], ":", " ", 1) + m[2]
}

func (d *Difference) add(p *pair, blocks []outline.Block) {
	s := p.head
	decl, ok := d.head.declarationOf(s)
	place := outline.Place{File: s.file, Line: decl.First}
	if !ok {
		// What the compiler writes is all on one line of no file.
		decl, place = outline.Declaration{Name: local(s.name), First: s.line, Last: s.line}, outline.Place{File: s.name}
	}
	f := d.byPlace[place]
	if f == nil {
		f = &Function{Name: decl.Name, File: s.file, First: decl.First, Last: decl.Last}
		d.byPlace[place] = f
	}
	// One part that cannot be counted leaves the whole without a count.
	if blocks == nil || f.pairs != nil && f.Places == nil {
		f.Places, blocks = nil, nil
	}
	for _, b := range blocks {
		f.Places = append(f.Places, b.In(s.file))
	}
	f.pairs, f.holders = append(f.pairs, p), append(f.holders, s)
}

// Reach lists the functions that a top-level benchmark could ever run, its process's start-up included.
// It reports false if the benchmark is not in the listing.
func (d *Difference) Reach(benchmark string) ([]*Function, bool) {
	seen := map[*symbol]bool{}
	d.head.reach(seen, d.benchmarks[benchmark]...)
	return slices.DeleteFunc(slices.Clone(d.Functions), func(f *Function) bool {
		return !slices.ContainsFunc(f.holders, func(s *symbol) bool {
			_, own := seen[s]
			_, atStart := d.startup[s]
			return own || atStart
		})
	}), len(seen) > 0
}

// Assembly returns the function's changed code on each side.
func (f *Function) Assembly() (base, head []record.Line) {
	for _, p := range f.pairs {
		if head = append(head, p.head.assembly()...); p.base != nil {
			base = append(base, p.base.assembly()...)
		}
	}
	return base, head
}
