package hotspot

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/system/browsertest"
)

const hostile = `</script></title><img/src=x/onerror=window.hit=1>"'$1`

func TestFlameGraphInBrowser(t *testing.T) {
	root := writeTree(t, map[string]string{"m.go": script})
	side := func(label string, stacks samples) Side {
		return Side{Entry: &record.Entry{Side: label}, Root: root, Captures: []record.Capture{scripted(t, record.CPU, root, stacks)}}
	}
	base := side("base", samples{f3: ticks(300), g7: ticks(100)})
	head := side(hostile, samples{f3: ticks(100), g7: ticks(200), hostile + " " + g7: ticks(400)})
	dir := t.TempDir()
	if err := Explain(dir, &record.Group{Name: hostile}, []Side{base, head}); err != nil {
		t.Fatal(err)
	}
	page := browsertest.Open(t, filepath.Join(dir, head.Entry.Profiles[0].Flame))
	// A box shows as much of its name as fits, which depends on the fonts.
	page.Do(chromedp.EmulateViewport(3000, 900))
	page.Visit(filepath.Join(dir, head.Entry.Profiles[0].Flame))
	const labels = `[...document.querySelectorAll(".boxtext")].map(e => e.textContent)`
	shown := strings.Join(page.Eval[[]string](labels), "\n")
	if !strings.Contains(shown, "m.f") || !strings.Contains(shown, hostile) {
		t.Errorf("the boxes read:\n%s", shown)
	}
	if title := page.Eval[string]("document.title"); !strings.HasPrefix(title, hostile+" "+hostile+" vs base") {
		t.Errorf("the title is %q", title)
	}

	page.Holds(`/base 400.0ns, .* 700.0ns, difference \+300.0ns \(\+75%\)/.test(document.getElementById("totals").textContent)`)
	page.Do(chromedp.SendKeys(chromedp.ID("find"), "m.f"))
	page.Await(`[...document.querySelectorAll(".hilite")].map(e => e.textContent).join() == "m.f"`)

	centre := page.Eval[[2]float64](`(r => [r.x + r.width/2, r.y + r.height/2])(document.querySelector(".hilite").getBoundingClientRect())`)
	page.Do(chromedp.MouseClickXY(centre[0], centre[1]))
	page.Await(`!` + labels + `.includes("m.g")`)
	if summary := page.Eval[string](`document.querySelector(".separator").textContent`); !strings.HasPrefix(summary, "300ns") || !strings.Contains(summary, "100ns") {
		t.Errorf("m.f fell from 300 to 100 ns/op, and the page says %q", summary)
	}
	if page.Eval[bool](`"hit" in window || document.images.length > 0`) {
		t.Error("a name became markup")
	}
}

func TestFlameGraphIsSmallAndLeavesHomeAlone(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData", "USERPROFILE"} {
		t.Setenv(name, home)
	}
	config, err := os.UserConfigDir()
	if err == nil {
		err = writeFile(config, "pprof/settings.json", []byte(`{"configs": [{"name": "private-view", "focus": "private"}]}`))
	}
	if err != nil {
		t.Fatal(err)
	}
	stacks := samples{}
	for i := range 20_000 {
		stacks[fmt.Sprintf("lib.A%d lib.B%d", i%200, i/200)] = ticks(1)
	}
	side := Side{Entry: &record.Entry{}, Captures: []record.Capture{scripted(t, record.CPU, "", stacks)}}
	page := readSaved(t, explain(t, side), side.Entry.Profiles[0].Flame)
	if len(page) > 250_000 || bytes.Contains(page, []byte("private-view")) {
		t.Errorf("the page has %d bytes, or the user's pprof settings", len(page))
	}
	if files, _ := filepath.Glob(filepath.Join(home, "pprof", "*.pb.gz")); files != nil {
		t.Errorf("pprof saved %v", files)
	}
}
