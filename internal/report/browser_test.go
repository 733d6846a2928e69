package report

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/system/browsertest"
)

// The browser fails the test on any console error or network request.
func TestPageInABrowser(t *testing.T) {
	pageOf := func(run *record.Run) string { return filepath.Join(saved(t, judge(run)), "report.html") }
	p := browsertest.Open(t, pageOf(gateRun()))
	expect := func(what string, want ...string) {
		t.Helper()
		got := p.Eval[[]string](`[...document.querySelectorAll("tbody tr:first-child .name")].filter(e => e.checkVisibility()).map(e => e.textContent)`)
		if !slices.Equal(got, want) {
			t.Errorf("%s: rows are %q, want %q", what, got, want)
		}
	}
	holds := p.Holds
	click := func(selector string) { t.Helper(); p.Do(chromedp.Click(chromedp.CSS(selector))) }
	search := func(keys string) { t.Helper(); p.Do(chromedp.SendKeys(chromedp.CSS("#filter"), keys)) }

	expect("at first", "Checksum", "Encode/size=64", "Verify", "Gone", "Network", "Shrunk", "Emptied", "Noisy", "Decode/size=64", "Steady", "New", "Idle")
	holds(`document.querySelector(".why .flame").getAttribute("href").startsWith("flames/head.cpu.html?p=")`)
	holds(`!document.querySelector(".more svg").checkVisibility()`)
	click("tbody .name")
	holds(`document.querySelector(".more svg").checkVisibility()`)
	click("th.figure button")
	expect("by time, not by its text", "Gone", "Network", "Emptied", "Steady", "Verify", "Encode/size=64", "Shrunk", "Decode/size=64", "Checksum", "Noisy", "New", "Idle")
	click("th.figure button")
	expect("reversed", "Noisy", "Checksum", "Decode/size=64", "Shrunk", "Encode/size=64", "Verify", "Steady", "Emptied", "Gone", "Network", "New", "Idle")
	search("CODE")
	expect("filtered by name", "Decode/size=64", "Encode/size=64")
	search(" worse")
	expect("and by verdict", "Encode/size=64")

	p.Visit(pageOf(largeRun()))
	search("lastone")
	expect("among thousands", "TheLastOne")

	p.Do(chromedp.EmulateViewport(360, 740))
	for _, run := range []*record.Run{gateRun(), rankingRun(), historyRun(record.History), newRun(record.Gate), hostileRun()} {
		p.Visit(pageOf(run))
		holds(`document.documentElement.scrollWidth <= innerWidth`)
	}
	expect("hostile names", "Crash", plain(hostile)+"/n=1", plain(hostile)+"/n=10")
	holds(`document.images.length === 0 && document.scripts.length === 1 && [...document.links].every(a => a.protocol === "file:")`)
	if text := p.Eval[string](`document.querySelector(".chart").textContent`); !strings.Contains(text, "<img src=x") {
		t.Errorf("the chart's text is %q", text)
	}
}
