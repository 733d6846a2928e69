package policy

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/benchrun/benchrun/internal/record"
)

// example returns the policy file that the manual shows.
func example(t testing.TB) string {
	t.Helper()
	manual, err := os.ReadFile("../../../docs/ci.md")
	if err != nil {
		t.Fatal(err)
	}
	_, rest, _ := strings.Cut(strings.ReplaceAll(string(manual), "\r\n", "\n"), "```toml\n")
	text, _, _ := strings.Cut(rest, "```")
	return text
}

func TestParseTheExampleHoweverSaved(t *testing.T) {
	const want = `{"threshold":0.05,"strict":true,` +
		`"rules":[{"benchmark":"^Parse/","unit":"ns/op","threshold":0.1},{"benchmark":"^Lookup$","unit":"allocs/op","max":0}],` +
		`"better":{"hits/op":"higher","p99-ns":"lower"},"exclude":[{"package":"/examples/"}],` +
		`"accept":[{"benchmark":"^Encode$","unit":"B/op","reason":"each frame now carries a checksum","up_to":0.25}]}`
	text := example(t)
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	if err != nil {
		t.Fatal(err)
	}
	for name, saved := range map[string]string{
		"clean": text, "CRLF": crlf, "BOM": "\ufeff" + text, "UTF-16": wide, "pasted": strings.ReplaceAll(text, " ", "\u00a0"),
		"spaced percent": strings.ReplaceAll(text, `%"`, ` %"`), "Latin-1 comment": "# caf\xe9\n" + text,
	} {
		p, err := Parse(FileName, []byte(saved))
		if got, _ := json.Marshal(p); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
		if got := fmt.Sprint(p.Commands); got != "[{start [go build -o bin/tool ./cmd/tool] [bin/tool -version]}]" {
			t.Errorf("%s: the commands are %s", name, got)
		}
	}
}

func TestParseNamesTheLineAndTheCause(t *testing.T) {
	const rule = "[[rule]]\nunit = 'B/op'\nthreshold = '1%'\n"
	for text, want := range map[string]string{
		"\ntreshold = '5%'":                                          `f:2: unknown key "treshold"`,
		"\n[[rules]]\n[[rules]]":                                     `f:2: unknown key "rules"`,
		rule + rule + "bench = 'x'":                                  `f:7: unknown key "bench"; [[rule]] takes benchmark,`,
		rule + "strict = true":                                       `f:4: unknown key "strict"`,
		"\nexclude = [{bench = 'x'}]":                                `f:2: unknown key "bench"`,
		"threshold = 5":                                              "f:1: threshold must be a percentage",
		"threshold = '0.05'":                                         "f:1: threshold must be a percentage",
		"threshold = '0%'":                                           "f:1: threshold must be a percentage",
		"threshold = '-5%'":                                          "f:1: threshold must be a percentage",
		"threshold = 'NaN%'":                                         "f:1: threshold must be a percentage",
		"\nthreshold = 5%":                                           "f:2: toml:",
		"strict = 'yes'":                                             "f:1: strict must be true or false",
		"\n[rule]\nunit = 'B/op'":                                    "f:2: rule must be a table headed [[rule]]",
		"exclude = ['Slow']":                                         "f:1: exclude must be a table headed [[exclude]]",
		"[[rule]]\nunit = 'B/op'":                                    "f:1: [[rule]] needs a threshold",
		rule + "[[accept]]\nbenchmark = 'A'":                         "f:4: [[accept]] needs a reason",
		"[[accept]]\nbenchmark = 'A'\nreason = ' '":                  "f:3: reason is empty",
		"[[accept]]\nreason = 'all of it'":                           "f:1: [[accept]] would cover every row",
		"[[rule]]\nbenchmark = 'A'\nmax = 0":                         "f:1: [[rule]] needs a unit",
		"[[rule]]\nunit = 'B/op'\nmax = '1 KiB'":                     "f:3: max must be a number",
		"[[rule]]\nunit = 'B/op'\nmax = nan":                         "f:3: max must be a number",
		"[[command]]\nname = 'a'\nrun = 'ls -l'":                     "f:3: run must be a list",
		"[[command]]\nname = 'a'\nrun = ['sleep', 1]":                "f:3: run must be a list",
		"[[command]]\nrun = ['ls']":                                  "f:1: [[command]] needs a name",
		strings.Repeat("[[command]]\nname = 'a'\nrun = ['ls']\n", 2): "f:5: an earlier [[command]]",
		"[[exclude]]\nbenchmark = ''":                                "f:2: benchmark is empty",
		"[[exclude]]\nbenchmark = '*Slow'":                           "f:2: benchmark must be a regular expression",
		"[better]\n'a/op' = 'lower'\n'b/op' = 'up'":                  `f:3: "b/op" under [better] must be`,
		strings.Repeat("# padding\n", maxSize/10+10):                 "f is larger than 256 KiB",
	} {
		if _, err := Parse("f", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
}

func TestUnmatched(t *testing.T) {
	p, err := Parse(FileName, []byte(example(t)))
	if err != nil {
		t.Fatal(err)
	}
	got := Unmatched(p, []*record.Group{{Package: "m/examples/db", Name: "Parse/small"}, {Package: "m", Name: "EncodeAll"}, {Name: "Lookup"}})
	want := []string{".benchrun.toml: [[accept]] with benchmark `^Encode$` and unit `B/op` matches nothing in this run"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(example(f)))
	f.Add([]byte("rule = [{unit = 'x', threshold = '1%'}]\nbetter.x = 'lower'\n[a.b]\n'' = 1"))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Parse("name", data)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "name") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		// A policy is saved with the run, and must come back from there.
		saved, err := json.Marshal(p)
		if err == nil {
			err = json.Unmarshal(saved, new(record.Policy))
		}
		if err != nil {
			t.Error(err)
		}
	})
}
