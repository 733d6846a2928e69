package benchcode

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"go/scanner"
	"go/token"
	"slices"
	"sort"
	"strings"
)

// Digest identifies the code of a Benchmark function, named in full, or is ""
// if there is none. Comments, formatting, the order and files of declarations,
// and tests that the benchmark does not reach make no difference to it.
func (p *Package) Digest(benchmark string) string {
	if len(p.benchmarks[benchmark]) == 0 {
		return ""
	}
	var parts []string
	for _, f := range p.files {
		parts = append(parts, f.settings...)
	}
	for d := range p.reached(benchmark) {
		parts = append(parts, d.sum)
	}
	return hashSet(parts)
}

func hashSet(parts []string) string {
	slices.Sort(parts)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(slices.Compact(parts), "\n"))))
}

// fingerprint hashes one declaration with its directives and imports.
func (f *file) fingerprint(d *decl) string {
	parts := f.directives(d.span, "//go:embed", "//go:no", "//go:linkname")
	for _, imp := range d.imports {
		parts = append(parts, fmt.Sprint("import ", imp.alias, " ", imp.path))
	}
	code := tokens(f.src[f.offset(d.node.Pos()):f.offset(d.node.End())])
	return hashSet(append(parts, fmt.Sprint(f.external, d.keyword, code)))
}

// directives returns the comments in s that start with one of the prefixes.
func (f *file) directives(s span, prefixes ...string) (found []string) {
	groups := f.syntax.Comments
	first := sort.Search(len(groups), func(i int) bool { return f.offset(groups[i].Pos()) >= s.start })
	for _, group := range groups[first:] {
		if f.offset(group.Pos()) >= s.end {
			break
		}
		for _, comment := range group.List {
			if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(comment.Text, prefix) }) {
				found = append(found, strings.TrimSpace(comment.Text))
			}
		}
	}
	return found
}

// tokens spells out code without its comments and layout, which includes the
// commas and semicolons that come and go with a line break before a bracket.
func tokens(src []byte) string {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(src)), src, nil, 0)
	var text strings.Builder
	separator := ""
	for {
		_, tok, literal := s.Scan()
		switch tok {
		case token.EOF:
			return text.String()
		case token.COMMA, token.SEMICOLON:
			text.WriteString(separator)
			separator = tok.String()
			continue
		case token.RPAREN, token.RBRACE, token.RBRACK:
			separator = ""
		}
		text.WriteString(separator + " " + cmp.Or(literal, tok.String()))
		separator = ""
	}
}
