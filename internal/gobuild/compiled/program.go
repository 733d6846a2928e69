package compiled

import (
	"strings"

	"github.com/benchrun/benchrun/internal/system/outline"
)

// A Program is the packages of a test binary that a change may alter: those that it edits, and all that import them.
// No other can name their symbols, and so none can reach them but through a value that they hand over.
type Program struct {
	Packages []*Package
	// Sources has the files of those that are the user's, by name. The blocks in them can be counted.
	Sources map[string]*outline.File
}

// find returns the symbol that a name means in a package, or nil if it is not listed.
func (p *Program) find(name string, from *Package) *symbol {
	if from != nil && from.symbols[name] != nil {
		return from.symbols[name]
	}
	for _, pkg := range p.Packages {
		if s := pkg.symbols[name]; s != nil {
			return s
		}
	}
	return nil
}

// all yields each name's symbol once.
func (p *Program) all(yield func(*symbol) bool) {
	seen := map[string]bool{}
	for _, pkg := range p.Packages {
		for name, s := range pkg.symbols {
			if !seen[name] && !yield(s) {
				return
			}
			seen[name] = true
		}
	}
}

// blocksOf returns a function's own block and those inside it, or nil if its runs cannot be counted.
func (p *Program) blocksOf(s *symbol) []outline.Block {
	if source := p.Sources[s.file]; source != nil && s.text {
		return source.FunctionAt(s.line)
	}
	return nil
}

func (p *Program) declarationOf(s *symbol) (outline.Declaration, bool) {
	if source := p.Sources[s.file]; source != nil {
		return source.DeclarationAt(s.line)
	}
	return outline.Declaration{}, false
}

func (s *symbol) startsUp() bool { return strings.HasSuffix(s.name, "..inittask") }

// reach adds to seen all that some symbols lead to. As for the linker, a type
// leads to its methods only if it, or one that holds it, is put in an interface.
func (p *Program) reach(seen map[*symbol]bool, roots ...*symbol) {
	type step struct {
		*symbol
		boxed bool
	}
	var pending []step
	for _, s := range roots {
		pending = append(pending, step{s, false})
	}
	for len(pending) > 0 {
		at := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if boxed, met := seen[at.symbol]; at.symbol == nil || met && (boxed || !at.boxed) {
			continue
		}
		seen[at.symbol] = at.boxed
		for _, r := range at.refs {
			pending = append(pending, step{p.find(r.name, at.pkg), r.boxed || at.boxed && !at.text})
		}
		for _, name := range at.code {
			if at.boxed {
				pending = append(pending, step{p.find(name, at.pkg), true})
			}
		}
	}
}
