package record

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/benchrun/benchrun/internal/metric"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startRun makes a folder that has samples and is still open.
func startRun(t *testing.T, dir string) *Folder {
	t.Helper()
	g := &Group{ID: 1, Package: "p", Name: "A/n=1", Procs: 2, Method: Shared, Entries: []*Entry{{Side: "Base"}, {Side: "base"}, {Side: "../x y"}}}
	f, err := Create(dir, &Run{Kind: Compare, Groups: []*Group{g}})
	check(t, err)
	for round, method := range []Method{Shared, Turns, Shared} {
		for i, e := range g.Entries {
			check(t, f.Add(g, e, Sample{Method: method, Round: round, Layout: round + 1, N: 10, Values: []Value{{metric.Time, 0.125 + float64(i)}, {"hits/op", 1e21}}}))
		}
	}
	return f
}

func TestSamplesReadBackBeforeAndAfterClosing(t *testing.T) {
	f := startRun(t, t.TempDir())
	for _, complete := range []bool{false, true} {
		if f.Run.Complete = complete; complete {
			check(t, f.Close())
		}
		loaded, err := Load(f.Dir)
		check(t, err)
		for i, e := range loaded.Groups[0].Entries {
			if diff := cmp.Diff(f.Run.Groups[0].Entries[i].Samples, e.Samples); diff != "" || loaded.Complete != complete {
				t.Errorf("%s, complete %v:\n%s", e.Side, loaded.Complete, diff)
			}
		}
	}
}

func TestASampleFileCutAnywhereNeverPassesForWhole(t *testing.T) {
	f := startRun(t, t.TempDir())
	f.Run.Complete = true
	check(t, f.Close())
	path := filepath.Join(f.Dir, SamplesPath("base"))
	text, err := os.ReadFile(path)
	check(t, err)
	for size := range len(text) {
		check(t, os.WriteFile(path, text[:size], 0o666))
		run, err := Load(f.Dir)
		check(t, err)
		if run.Complete || len(run.Errors) == 0 {
			t.Errorf("the first %d bytes pass for the whole", size)
		}
		for _, nanos := range run.Groups[0].Entries[1].Values(Regime{Method: Shared}, metric.Time) {
			if nanos != 1.125 {
				t.Errorf("the first %d bytes give %v ns/op", size, nanos)
			}
		}
	}
}

func TestOnlyAnEarlierRunIsReplaced(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, runFile+tempSuffix), []byte("{"), 0o666))
	f := startRun(t, dir)
	if _, err := Create(dir, &Run{Kind: Compare}); err == nil || !strings.Contains(err.Error(), "another benchrun") {
		t.Errorf("a folder in use gave %v", err)
	}
	check(t, f.Close())
	notes := filepath.Join(dir, "notes.txt")
	check(t, os.WriteFile(notes, nil, 0o666))
	if _, err := Create(dir, &Run{Kind: Compare}); err == nil || !strings.Contains(err.Error(), "notes.txt") {
		t.Errorf("a run with the user's file beside it gave %v", err)
	}
	check(t, os.Remove(notes))
	f, err := Create(dir, &Run{Kind: Compare})
	check(t, err)
	check(t, f.Close())
	if left, _ := os.ReadDir(filepath.Join(dir, samplesDir)); len(left) > 0 {
		t.Errorf("the earlier run's samples are still there: %v", left)
	}
}

func TestRedact(t *testing.T) {
	t.Setenv("SIGNING_KEY", "-----BEGIN-----\nc2VjcmV0c2VjcmV0\n")
	t.Setenv("GIT_AUTHOR_NAME", "example")
	t.Setenv("USE_TOKEN", "true")
	t.Setenv("DATABASE_URL", "postgres://me:pa%24%24word@db/x")
	t.Setenv("OLDPWD", "/some/where")
	before := secrets
	secrets = func() []secret { return secretsOf(os.Environ(), []string{"-token", "in a flag"}) }
	defer func() { secrets = before }()
	for text, want := range map[string]string{
		"    c2VjcmV0c2VjcmV0":                                 "    [redacted]",
		"https://me:pw@example.com/a@v1":                       "https://[redacted]@example.com/a@v1",
		"-X=main.apiKey=abcdef -s":                             "-X=main.apiKey=[redacted] -s",
		"pa$$word in_a_flag /some/where":                       "[redacted] [redacted] /some/where",
		`{"password": "a b", "user": "u"} pass='x' bypass="y"`: `{"password": [redacted], "user": "u"} pass=[redacted] bypass="y"`,
		"BenchmarkToken/size=100000 true":                      "BenchmarkToken/size=100000 true",
	} {
		if got := Redact(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := RedactValue("-db-password", "pw") + RedactValue("-size", "10"); got != "[redacted]10" {
		t.Errorf("got %q", got)
	}
}
