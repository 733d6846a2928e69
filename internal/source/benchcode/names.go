package benchcode

import (
	"bytes"
	"go/scanner"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Names returns the sorted names of the Benchmark functions in some files of dir, in full.
// It reads only tokens, so it is quick, keeps nothing, and leaves the syntax for the compiler to judge.
func Names(dir string, testFiles []string) ([]string, error) {
	var names []string
	for _, name := range testFiles {
		src, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		if !bytes.Contains(src, []byte("Benchmark")) {
			continue
		}
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile("", -1, len(src)), src, nil, 0)
		for previous := token.ILLEGAL; previous != token.EOF; {
			_, tok, literal := s.Scan()
			// Only the declaration of a function has a name straight after func.
			if previous == token.FUNC && tok == token.IDENT && isBenchmark(literal) {
				names = append(names, literal)
			}
			previous = tok
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// isBenchmark follows go test, for which Benchmarking is not one.
func isBenchmark(name string) bool {
	rest, ok := strings.CutPrefix(name, "Benchmark")
	first, _ := utf8.DecodeRuneInString(rest)
	return ok && !unicode.IsLower(first)
}
