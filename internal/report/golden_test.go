package report

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/benchrun/benchrun/internal/record"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestGolden(t *testing.T) {
	extensions := map[string]string{"text": "txt", "markdown": "md", "junit": "xml", "csv": "csv", "json": "json"}
	for _, c := range []struct {
		name    string
		run     *record.Run
		formats string
	}{
		{"gate", gateRun(), "text markdown csv junit"},
		{"broken", brokenRun(), "text markdown json"},
		{"ranking", rankingRun(), "text markdown"},
		{"patches", patchesRun(), "text"},
		{"selftest", selftestRun(), "text"},
		{"history", historyRun(record.History), "text"},
		{"bisect", historyRun(record.Bisect), "text"},
	} {
		for format := range strings.FieldsSeq(c.formats) {
			t.Run(c.name+"/"+format, func(t *testing.T) {
				got := written(t, format, judge(c.run), Options{Width: 110, Dir: "my runs/1"})
				path := filepath.Join("testdata", c.name+"."+extensions[format])
				if *update {
					if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
						t.Fatal(err)
					}
				}
				want := strings.ReplaceAll(readFile(t, path), "\r\n", "\n")
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("%s differs; if the change is meant, run go test -update (-want +got):\n%s", path, diff)
				}
			})
		}
	}
}

func readFile(t *testing.T, elements ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(elements...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func BenchmarkSave(b *testing.B) {
	for name, run := range map[string]*record.Run{"rows=10": gateRun(), "rows=2000": largeRun()} {
		b.Run(name, func(b *testing.B) {
			res, dir := judge(run), b.TempDir()
			for b.Loop() {
				if err := Save(dir, res); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
