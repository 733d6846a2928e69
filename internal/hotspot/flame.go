package hotspot

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"hash/maphash"
	"html"
	"html/template"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/perf/benchunit"

	"github.com/google/pprof/profile"

	"github.com/benchrun/benchrun/internal/record"
)

// flame is one flame graph: of head, less base if there is one.
type flame struct {
	title              string
	baseName, headName string
	base, head         *trace
	column             int
	ops                int64
}

// mostStacks bounds a page's size. Stacks beyond it would be narrower than a pixel.
const mostStacks = 1500

// worthDrawing is false for less than a byte an operation, which is the runtime's strays.
func (t *trace) worthDrawing() bool {
	return t.total(amount) >= 1 || t.kind == record.CPU && len(t.stacks) > 0
}

// differential is false where base has nothing, since pprof gives each box as a percentage of base.
func (f flame) differential() bool { return f.base != nil && f.base.worthDrawing() }

// render returns pprof's page, or nil if there is nothing to draw.
func (f flame) render() ([]byte, error) {
	traces := []*trace{f.head}
	if f.differential() {
		traces = append(traces, f.base)
	}
	if !slices.ContainsFunc(traces, (*trace).worthDrawing) {
		return nil, nil
	}
	options := map[string]string{
		"sample_index": columnsOf(f.head.kind)[f.column].Type,
		"divide_by":    strconv.FormatInt(f.ops, 10),
	}
	var profiles []*profile.Profile
	for _, t := range outlines(traces, f.column) {
		profiles = append(profiles, t.export(f.ops))
	}
	page, err := flameGraphPage(profiles, options)
	if err != nil {
		return nil, err
	}
	return f.standAlone(page)
}

// outlines reduces traces to function names and the widest stacks. All keep
// the same stacks, so that pruning makes no difference of its own.
func outlines(traces []*trace, column int) []*trace {
	seed := maphash.MakeSeed()
	keys := make([][]uint64, len(traces))
	widths := map[uint64]float64{}
	for i, t := range traces {
		for _, s := range t.stacks {
			var key uint64
			for _, f := range s.frames {
				key = key*1099511628211 + maphash.String(seed, f.function)
			}
			keys[i] = append(keys[i], key)
			widths[key] += s.values[column]
		}
	}
	widest := slices.SortedFunc(maps.Keys(widths), func(a, b uint64) int { return cmp.Compare(widths[b], widths[a]) })
	for _, key := range widest[min(len(widest), mostStacks):] {
		delete(widths, key)
	}
	reduced := make([]*trace, len(traces))
	for i, t := range traces {
		rest := stack{frames: []*frame{{function: "(smaller stacks)"}}}
		reduced[i] = &trace{kind: t.kind}
		for j, s := range t.stacks {
			if _, kept := widths[keys[i][j]]; kept {
				reduced[i].stacks = append(reduced[i].stacks, s)
			} else {
				rest.values[column] += s.values[column]
			}
		}
		reduced[i].stacks = append(reduced[i].stacks, rest)
	}
	return reduced
}

var (
	titles = regexp.MustCompile(`(<title>|id="details">)[^<]*`)
	// savedViews are the entries of the user's own pprof settings, which pprof puts in every page.
	savedViews = regexp.MustCompile(`(?s)(id="save-config">.*?<hr>).*?(</div>)|(<datalist id="config-list">).*?(</datalist>)`)

	//go:embed flame.html
	headerHTML string
	header     = sync.OnceValue(func() *template.Template { return template.Must(template.New("").Parse(headerHTML)) })
)

// standAlone fits a served page for life as a file beside the report, with a header in place of pprof's.
func (f flame) standAlone(page []byte) ([]byte, error) {
	page = savedViews.ReplaceAll(page, []byte("$1$2$3$4"))
	page = titles.ReplaceAllFunc(page, func(found []byte) []byte {
		return slices.Concat(found[:bytes.IndexByte(found, '>')+1], []byte(html.EscapeString(f.title)))
	})
	end := bytes.LastIndex(page, []byte("</body>"))
	out := bytes.NewBuffer(slices.Clone(page[:end]))
	err := header().Execute(out, map[string]any{"Title": f.title, "Totals": f.totals(), "Difference": f.differential()})
	return append(out.Bytes(), page[end:]...), err
}

// totals is "CPU time per operation: base 300.0ns, head 100.0ns, difference -200.0ns (-67%)".
func (f flame) totals() string {
	what := map[record.ProfileKind]string{record.CPU: "CPU time", record.Heap: "Allocated", record.Kept: "Retained"}[f.head.kind]
	figure := func(x float64) string {
		switch columnsOf(f.head.kind)[f.column].Unit {
		case "nanoseconds":
			return benchunit.Scale(x/1e9, benchunit.Decimal) + "s"
		case "bytes":
			return benchunit.Scale(x, benchunit.Binary) + "B"
		}
		return fmt.Sprintf("%.3g objects", x)
	}
	text, head := cmp.Or(what, "Waiting")+" per operation: ", f.head.total(f.column)
	if f.base == nil {
		return text + figure(head)
	}
	base, sign := 0.0, ""
	if f.differential() {
		base = f.base.total(f.column)
	}
	if head > base {
		sign = "+"
	}
	text += fmt.Sprintf("%s %s, %s %s, difference %s%s", f.baseName, figure(base), f.headName, figure(head), sign, figure(head-base))
	if base > 0 {
		text += fmt.Sprintf(" (%+.0f%%)", 100*(head/base-1))
	}
	return text
}
