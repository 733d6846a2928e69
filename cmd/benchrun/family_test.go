package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
)

// moreSets adds a right set to the manual's two, and a faster one in which keys 64 apart share a bit.
const moreSets = `package set

type Flags [1000]bool

func (s *Flags) Toggle(key int) bool { s[key] = !s[key]; return s[key] }

type Word uint64

func (s *Word) Toggle(key int) bool { *s ^= 1 << (key % 64); return *s>>(key%64)&1 == 1 }
`

func TestTheManualsFamilyRanksOnlyTheRightVariants(t *testing.T) {
	t.Parallel()
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile(filepath.Join(root, "docs", "family.md"))
	if err != nil {
		t.Fatal(err)
	}
	files := regexp.MustCompile("(?s)```go(.*?)```").FindAllStringSubmatch(string(page), -1)
	const module = "github.com/benchrun/benchrun"
	p := newModule(t, "-- go.mod --\nmodule example.com/set\ngo 1.27.0\nrequire "+module+" v0.0.0\nreplace "+module+" => "+root+"\n")
	p.writeFile("set.go", files[0][1])
	p.writeFile("set_test.go", files[1][1])
	p.writeFile("more.go", moreSets)
	p.replace("set_test.go", `{Name: "sorted"`, `{Name: "flags", New: func() Set { return new(Flags) }},
		{Name: "word", New: func() Set { return new(Word) }},
		{Name: "sorted"`)

	r := p.quick("run", onTheClock).wantExit(exitError).wantText("disagrees with map in keys=1000", "seed 1, shortened from")
	rows := r.rows("Sets/keys=1000", metric.Time)
	for _, row := range rows {
		if wrong := row.Head == "word"; wrong != (row.Verdict == compare.Failed) || wrong != (row.Rank == 0) {
			t.Errorf("%s is %s with rank %d", row.Head, row.Verdict, row.Rank)
		}
	}
	if len(rows) != 3 {
		t.Errorf("want three rows against map: %s", r)
	}
}
