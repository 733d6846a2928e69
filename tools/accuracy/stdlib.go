package main

import (
	"errors"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// stdPackages lists, by set, the standard library's packages whose own benchmarks are measured.
// They import nothing internal, so they build as part of any module. Tune on the first set only.
var stdPackages = map[string][]string{
	tuningSet: {
		"encoding/base32", "encoding/hex", "encoding/pem", "html", "image/color",
		"math/cmplx", "mime/quotedprintable", "text/template/parse",
	},
	stdSet: {"container/heap", "image", "maps", "net/textproto", "regexp/syntax"},
}

var (
	countedLoop   = regexp.MustCompile(`for (\w+) := 0; \w+ < b\.N;`)
	rangeLoop     = regexp.MustCompile(`range b\.N\b`)
	otherLoop     = regexp.MustCompile(`\bb\.(N|Loop|RunParallel)\b`)
	packageClause = regexp.MustCompile(`(?m)^package \w+$`)
)

// plantable makes each benchmark in a test file do knob.Units percent of the operations that it is asked for.
func plantable(source []byte) ([]byte, error) {
	loops := len(countedLoop.FindAll(source, -1)) + len(rangeLoop.FindAll(source, -1))
	if len(otherLoop.FindAll(source, -1)) != loops {
		return nil, errors.New("it has a loop in which no loss can be planted")
	} else if loops == 0 {
		return source, nil
	}
	const ops = "int(int64(b.N)*int64(knob.Units)/100)"
	source = countedLoop.ReplaceAll(source, []byte("for $1, ops := 0, "+ops+"; $1 < ops;"))
	source = rangeLoop.ReplaceAll(source, []byte("range "+ops))
	at := packageClause.FindIndex(source)
	return slices.Concat(source[:at[1]], []byte("\nimport \""+module+"/knob\"\n"), source[at[1]:]), nil
}

// copyStd copies the installed toolchain's packages into a side, without their external tests.
func copyStd(goroot, side string) error {
	for set, paths := range stdPackages {
		for _, path := range paths {
			if err := copyPackage(filepath.Join(goroot, "src", path), filepath.Join(side, set, path)); err != nil {
				return fmt.Errorf("%s: %w; choose another package for this toolchain in stdPackages", path, err)
			}
		}
	}
	return nil
}

func copyPackage(from, to string) error {
	pkg, err := build.ImportDir(from, 0)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(to, 0o777); err != nil {
		return err
	}
	for _, name := range slices.Concat(pkg.GoFiles, pkg.TestGoFiles) {
		source, err := os.ReadFile(filepath.Join(from, name))
		if err == nil {
			source, err = plantable(source)
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(to, name), source, 0o666)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}
