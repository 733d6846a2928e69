// Package compiled finds the functions whose compiled form differs between two builds of a
// test binary, what the compiler decided differently about them, and which benchmarks can reach them.
//
// It reads what the compiler and assembler print under Flags, which is the same on every system: each
// symbol's bytes and relocations, and the decisions on inlining, escapes and bounds checks. Line
// numbers are in neither bytes nor relocations, so code that has only moved is equal.
package compiled

import (
	"bufio"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchrun/benchrun/internal/record"
)

// The flags that make the compiler and the assembler print a listing. They change no code.
const (
	Flags          = "-S -m=2 -d=ssa/check_bce/debug=1"
	AssemblerFlags = "-S"
)

// A Package is what was printed for one package.
type Package struct {
	symbols map[string]*symbol
	// decisions are by file, in the order of their lines.
	decisions map[string][]*decision
	listing   io.ReaderAt
}

// A symbol is a function, a variable, a type or a constant's data.
type symbol struct {
	name string
	pkg  *Package
	// digest covers its kind, bytes and relocations, but not what those point to.
	digest uint64
	refs   []ref
	// methods has the names of a type's methods, and code their functions. Neither is in digest or refs.
	methods, code []string

	// text marks a function, and wrapper one that the compiler wrote only to call another.
	text, wrapper bool
	// numbered marks a function whose name has a serial.
	numbered bool
	// file and line are where a function starts, and from and to its part of the listing.
	file     string
	line     int
	from, to int64
	// origins has the lines that its code came from, those of inlined functions too.
	origins []origin
}

type origin struct {
	file string
	line int
}

// A ref is a relocation's target. boxed marks a type that is put in an interface.
type ref struct {
	name  string
	boxed bool
}

func (s *symbol) isType() bool {
	return strings.HasPrefix(s.name, "type:") && !strings.HasPrefix(s.name, "type:.")
}

var (
	header      = regexp.MustCompile(`^(.+) (S[A-Z0-9_]+ (?:[a-z]+ )*size=\d+(?: \w+(?:=\w+)?)*)$`)
	relocation  = regexp.MustCompile(`^\trel (-?\d+\+\d+ t=(\S+)) (.*)(\+-?\w+)$`)
	instruction = regexp.MustCompile(`^\t0x\w+ \d{5,} \((.*?)(?::(\d+))?\)\t(.*)$`)
	seed        = maphash.MakeSeed()
)

// parser reads a listing line by line.
type parser struct {
	packages map[string]*Package
	listing  io.ReaderAt
	wants    func(importPath string) bool
	nameOf   func(file string) string
	pkg      *Package
	symbol   *symbol
	// rows counts the symbol's lines of bytes, and relocations has what its digest is still to take in.
	rows        int
	relocations []string
	// position is that of the latest instruction.
	position string
	// flows has the last step by which the value at a position reaches the heap.
	flows map[string]flow
}

// Parse reads the go command's output, and returns the packages that are wanted by the names that it gave them. One that
// did not compile is left out. nameOf turns a file, as printed, into its name. The listing must stay open.
func Parse(listing io.ReaderAt, wants func(importPath string) bool, nameOf func(file string) string) (map[string]*Package, error) {
	p := &parser{packages: map[string]*Package{}, listing: listing, wants: wants, nameOf: nameOf, flows: map[string]flow{}}
	lines := bufio.NewReaderSize(io.NewSectionReader(listing, 0, 1<<62), 1<<16)
	for offset := int64(0); ; {
		line, err := lines.ReadString('\n')
		if errors.Is(err, io.EOF) {
			break
		} else if err == nil {
			err = p.read(strings.TrimRight(line, "\r\n"), offset)
		}
		if err != nil {
			return nil, err
		}
		if offset += int64(len(line)); p.symbol != nil {
			p.symbol.to = offset
		}
	}
	p.endSymbol()
	for name, pkg := range p.packages {
		if len(pkg.symbols) == 0 {
			delete(p.packages, name)
		}
		// The go command does not say for which test it assembled a package.
		if importPath, _, forTest := strings.Cut(name, " ["); forTest && p.packages["["+importPath+"]"] != nil {
			for _, s := range p.packages["["+importPath+"]"].symbols {
				pkg.add(new(*s))
			}
		}
		for _, decisions := range pkg.decisions {
			slices.SortStableFunc(decisions, func(a, b *decision) int { return a.line - b.line })
		}
	}
	return p.packages, nil
}

func (p *parser) read(line string, offset int64) error {
	if strings.HasPrefix(line, "\t") {
		return p.readBody(line)
	}
	p.endSymbol()
	if name, ok := strings.CutPrefix(line, "# "); ok {
		if importPath, _, _ := strings.Cut(name, " "); p.packages[name] == nil && p.wants(strings.Trim(importPath, "[]")) {
			p.packages[name] = &Package{symbols: map[string]*symbol{}, decisions: map[string][]*decision{}, listing: p.listing}
		}
		p.pkg = p.packages[name]
		clear(p.flows)
	} else if p.pkg != nil && !p.readHeader(line, offset) {
		p.readDecision(line)
	}
	return nil
}

func (p *parser) readHeader(line string, offset int64) bool {
	if !strings.Contains(line, " size=") {
		return false
	}
	m := header.FindStringSubmatch(line)
	if m != nil {
		p.symbol, p.rows = &symbol{name: m[1], pkg: p.pkg, text: strings.HasPrefix(m[2], "STEXT"), from: offset}, 0
		p.symbol.numbered = p.symbol.text && serial.MatchString(local(m[1]))
		if !p.symbol.isType() { // whose size follows its methods
			p.symbol.take(m[2])
		}
	}
	return m != nil
}

func (s *symbol) take(text string) {
	s.digest = maphash.Comparable(seed, [2]uint64{s.digest, maphash.String(seed, text)})
}

func (p *parser) readBody(line string) error {
	const (
		hexWidth = 16 * 3
		// typeRows hold a type's size, pointers and kind. Its relocations give the rest.
		typeRows = 2
	)
	s := p.symbol
	_, rest, _ := strings.Cut(line, " ")
	switch {
	case s == nil:
	case strings.HasPrefix(line, "\trel "):
		return p.readRelocation(line)
	case len(rest) >= hexWidth && rest[2] == ' ':
		if p.rows++; !s.isType() || p.rows <= typeRows {
			s.take(rest[:hexWidth])
		}
	default:
		p.readInstruction(rest)
	}
	return nil
}

// readInstruction reads `00012 (file:line)	text`. Most lines are such, so it does without a pattern.
func (p *parser) readInstruction(line string) {
	_, line, _ = strings.Cut(line, " (")
	position, text, _ := strings.Cut(line, ")\t")
	s, colon := p.symbol, max(0, strings.LastIndexByte(position, ':'))
	if position == p.position && s.origins != nil {
		return
	}
	number, _ := strconv.Atoi(strings.TrimPrefix(position[colon:], ":")) // code that the compiler wrote may have none
	o := origin{p.nameOf(position[:colon]), number}
	if s.origins == nil {
		s.file, s.line, s.wrapper = o.file, o.line, strings.Contains(text, "WRAPPER") || strings.HasPrefix(s.name, "type:")
	}
	s.origins, p.position = append(s.origins, o), position
}

func (p *parser) readRelocation(line string) error {
	s, m := p.symbol, relocation.FindStringSubmatch(line)
	if m == nil || m[2][0] != 'R' {
		return fmt.Errorf("cannot read the relocation %q", line)
	}
	switch kind, target := m[2], strings.Clone(m[3]); kind {
	case "R_INITORDER": // only an import
	case "R_METHODOFF":
		// A method is its name, and then three of these.
		const perMethod = 3
		if last := len(s.refs) - 1; len(s.code)%perMethod == 0 && last >= 0 {
			s.methods, s.refs, p.relocations = append(s.methods, s.refs[last].name), s.refs[:last], p.relocations[:last]
		}
		s.code = append(s.code, target)
	default:
		s.refs, p.relocations = append(s.refs, ref{target, kind == "R_USEIFACE"}), append(p.relocations, m[1]+m[4])
	}
	return nil
}

func (p *parser) endSymbol() {
	s := p.symbol
	if s == nil {
		return
	}
	for _, r := range p.relocations {
		s.take(r)
	}
	p.symbol, p.relocations = nil, p.relocations[:0]
	p.pkg.add(s)
}

func (pkg *Package) add(s *symbol) {
	// A function in assembly has the name of the wrapper that Go calls it through, and two files may each have a local one.
	if twin := pkg.symbols[s.name]; twin != nil {
		if s.wrapper {
			s, twin = twin, s
		}
		s.digest, s.refs = s.digest+twin.digest, slices.Concat(s.refs, twin.refs)
	}
	pkg.symbols[s.name] = s
}

// assembly returns a function's instructions, each after its line, without the marks that are no code.
func (s *symbol) assembly() (lines []record.Line) {
	text := make([]byte, s.to-s.from)
	n, _ := s.pkg.listing.ReadAt(text, s.from) // what cannot be read again is only not shown
	for line := range strings.Lines(string(text[:n])) {
		m := instruction.FindStringSubmatch(strings.TrimRight(line, "\r\n"))
		if m != nil && !strings.HasPrefix(m[3], "PCDATA") && !strings.HasPrefix(m[3], "FUNCDATA") {
			number, _ := strconv.Atoi(m[2])
			lines = append(lines, record.Line{Number: number, Text: strings.ReplaceAll(m[3], "\t", " ")})
		}
	}
	return lines
}
