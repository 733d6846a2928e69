package gobuild

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestFlagsCombineWithGOFLAGS(t *testing.T) {
	set, err := parseFlags(`-tags=a '--ldflags=-X m.V=1' "-exec=wrap -q" -overlay=o.json`, Options{Flags: []string{"-race=true", "-ldflags=m/...=-X m.V=2"}}, filepath.Clean)
	if err != nil {
		t.Fatal(err)
	}
	want := flagSet{plain: []string{"-race=true"}, ldflags: []string{"-X m.V=1", "m/...=-X m.V=2"}, overlay: "o.json", exec: []string{"wrap", "-q"}}
	if diff := cmp.Diff(want, set, cmp.AllowUnexported(flagSet{})); diff != "" {
		t.Error(diff)
	}
	// The last flag that matches a package wins, so each must carry ours.
	if diff := cmp.Diff([]string{"-ldflags=-s", "-ldflags=-X m.V=1 -s", "-ldflags=m/...=-X m.V=2 -s"}, set.linkFlags("-s")); diff != "" {
		t.Error(diff)
	}
	if set, _ := parseFlags("-exec=old", Options{Exec: `new "a b"`}, filepath.Clean); !slices.Equal(set.exec, []string{"new", "a b"}) {
		t.Errorf("-exec gave %q", set.exec)
	}
	if _, err := parseFlags("", Options{Exec: `wrap "a b`}, filepath.Clean); err == nil || !strings.Contains(err.Error(), "-exec") {
		t.Errorf("an open quote gave %v", err)
	}
}

func FuzzSplitQuoted(f *testing.F) {
	for _, seed := range []string{"", `a "b c" 'd"e'`, `-x="a b"`, `"`, `''`, `"a"b`, "a\tb\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		words, err := splitQuoted(line)
		if err != nil {
			return
		}
		for i, word := range words {
			if !strings.Contains(word, `"`) {
				words[i] = `"` + word + `"`
			} else if !strings.Contains(word, "'") {
				words[i] = "'" + word + "'"
			}
		}
		want, _ := splitQuoted(line)
		if got, err := splitQuoted(strings.Join(words, " ")); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q splits into %q, and once quoted into %q, %v", line, want, got, err)
		}
	})
}
