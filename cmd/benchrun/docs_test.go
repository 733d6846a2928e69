//go:build unix

package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
)

// shown is a repository with everything that the manual's examples name.
const shown = `
-- parser/parser.go --
package parser

var Kept [][]byte

func Parse(pieces int) {
	Kept = Kept[:0]
	for range pieces + 1 {
		Kept = append(Kept, make([]byte, 64))
	}
}
-- parser/parser_test.go --
package parser

import "testing"

func BenchmarkParse(b *testing.B) {
	b.Run("large", func(b *testing.B) {
		for b.Loop() {
			Parse(1)
		}
	})
}
-- bench/doc_test.go --
package bench

import "testing"

func BenchmarkAsks(b *testing.B) {
	for b.Loop() {
	}
}
-- old.txt --
BenchmarkParse-2 100 10 ns/op
-- new.txt --
BenchmarkParse-2 100 11 ns/op
`

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	helpLine   = regexp.MustCompile(`(?m)^  (benchrun .*)$`)
	comment    = regexp.MustCompile(`\s+(#|>).*`)
	otherGo    = regexp.MustCompile(`GOTOOLCHAIN=[\w.]+`)
	shellWord  = regexp.MustCompile(`'[^']*'|\S+`)
)

// examples returns each command that the README, the docs and the help show, once.
func examples(t *testing.T) []string {
	pages, err := filepath.Glob("../../docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range shellBlock.FindAllStringSubmatch(string(text), -1) {
			lines = append(lines, strings.Split(block[1], "\n")...)
		}
	}
	for _, c := range new(app).commands() {
		found := helpLine.FindAllStringSubmatch(c.Description, -1)
		if found == nil {
			t.Errorf("the help of %s has no example", c.Name)
		}
		for _, m := range found {
			lines = append(lines, m[1])
		}
	}
	var unique []string
	for _, line := range lines {
		if line = comment.ReplaceAllString(line, ""); !slices.Contains(unique, line) {
			unique = append(unique, line)
		}
	}
	return unique
}

// steadyProfile replaces a CPU profile with one that is the same in every run. The go
// command then finds the standard library, as compiled with it for PGO, in its cache.
func (p *project) steadyProfile(name string) {
	p.t.Helper()
	file, err := os.OpenFile(p.path(name), os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		p.t.Fatal(err)
	}
	empty := profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}}}
	if err := errors.Join(empty.Write(file), file.Close()); err != nil {
		p.t.Fatal(err)
	}
}

func TestTheManualsCommandsRun(t *testing.T) {
	t.Parallel()
	p := newRepo(t, shown)
	p.git("tag", "v1.2.0")
	for range 20 {
		p.git("commit", "--allow-empty", "-m", "nothing")
	}
	for _, name := range []string{"a", "b"} {
		p.replace("parser/parser.go", "var Kept", "// "+name+"\nvar Kept")
		p.writeFile(name+".diff", p.git("diff")+"\n")
		p.git("checkout", ".")
	}
	p.quick("run", "-out", ".benchrun/2027-01-02T093000").wantExit(exitDone)

	ran := 0
	for _, line := range examples(t) {
		// Tests download nothing.
		line = otherGo.ReplaceAllString(line, "GOTOOLCHAIN=local")
		// The recipe for PGO compiles the standard library again, and once is enough.
		line = strings.Replace(line, "-gcflags=all=", "-gcflags=", 1)
		words := shellWord.FindAllString(line, -1)
		for i, word := range words {
			words[i] = strings.Trim(word, "'")
		}
		switch {
		case len(words) < 2:
		case words[0] == "make":
			// The targets take minutes, and one of them is this test.
			if out, err := exec.Command("make", append([]string{"-C", "../..", "-n"}, words[1:]...)...).CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", line, err, out)
			}
		case words[0] == "go" && words[1] == "get":
			// Tests download nothing, so it is enough that this module has the package.
			if out, err := exec.Command("go", "list", words[2]).CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", line, err, out)
			}
		case words[0] == "go" && strings.Contains(line, " ./impls/"):
			// These are this module's own tests, which run beside this one. With -n, go only checks the command.
			if out, err := exec.Command("go", slices.Concat([]string{"-C", "../..", words[1], "-n"}, words[2:])...).CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", line, err, out)
			}
		case words[0] == "go":
			cmd := exec.Command("go", append(words[1:], "-benchtime=100ms")...)
			cmd.Dir, cmd.Env = p.dir, p.env
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", line, err, out)
			}
			if i := slices.Index(words, "-cpuprofile"); i >= 0 {
				p.steadyProfile(words[i+1])
			}
		case words[0] == "benchrun":
			args := words[1:]
			if args[0] == "exec" {
				args = append(args, "-threshold=100%")
			}
			if slices.Contains([]string{"run", "compare", "gate", "selftest", "bisect", "history"}, args[0]) {
				// The last of a repeated flag counts, and a narrow threshold takes long.
				args = append(args, "-threshold=50%", "-benchtime=2ms", "-no-profile")
			}
			if r := p.benchrun(args...); r.exit != exitDone {
				t.Errorf("%s: exit code %d: %s", line, r.exit, r)
			}
			ran++
		}
	}
	if ran < 20 {
		t.Errorf("only %d commands were found", ran)
	}
}
