package hotspot

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/maphash"
	"html"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/google/pprof/profile"

	"github.com/benchrun/benchrun/internal/record"
)

// flame is one flame graph: of head, less base if there is one.
type flame struct {
	title      string
	base, head *trace
	column     int
	ops        int64
}

// mostStacks bounds a page's size. Stacks beyond it would be narrower than a pixel.
const mostStacks = 1500

// render returns pprof's page, or nil if there is nothing to draw.
func (f flame) render() ([]byte, error) {
	traces := []*trace{f.head}
	if f.base != nil {
		traces = append(traces, f.base)
	}
	// Less than a byte an operation is the runtime's strays.
	if !slices.ContainsFunc(traces, func(t *trace) bool { return t.total(amount) >= 1 || t.kind == record.CPU && len(t.stacks) > 0 }) {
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
	return standAlone(page, fmt.Sprintf("%s: %s per operation", f.title, options["sample_index"])), nil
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
)

// offline hides the controls that need pprof's server.
const offline = `<meta name="viewport" content="width=device-width">
<style>#view, #sample, #refine, #config, #download, #action-menu { display: none !important } .title a { pointer-events: none }</style>
</head>`

// standAlone fits a served page for life as a file.
func standAlone(page []byte, title string) []byte {
	page = savedViews.ReplaceAll(page, []byte("$1$2$3$4"))
	page = titles.ReplaceAllFunc(page, func(found []byte) []byte {
		return slices.Concat(found[:bytes.IndexByte(found, '>')+1], []byte(html.EscapeString(title)))
	})
	return bytes.Replace(page, []byte("</head>"), []byte(offline), 1)
}
