package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/benchrun/benchrun/internal/system/browsertest"
)

// codec's benchmarks report their own times, so that a loaded machine changes no verdict. Decode's is random if Spread is set.
const codec = `
-- codec.go --
package m

const Nanos, Spread = 400, 0

type Buffer struct{ kept []byte }

//go:noinline
func (b *Buffer) Encode() int {
	b.kept = b.kept[:0]
	return Nanos
}

//go:noinline
func Decode() int { return 900 + Spread }
-- codec_test.go --
package m

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

func takes(b *testing.B, operation func() int) {
	nanos := 0
	for b.Loop() {
		nanos = operation()
	}
	b.ReportMetric(float64(nanos), "ns/op")
}

func BenchmarkEncode(b *testing.B) { takes(b, new(Buffer).Encode) }

func BenchmarkDecode(b *testing.B) {
	takes(b, Decode)
	b.ReportMetric(900*math.Exp(Spread*(rand.Float64()-0.5)), "ns/op")
}

func BenchmarkSearch(b *testing.B) {
	for _, n := range []int{10, 1000} {
		b.Run(fmt.Sprintf("n=%d/impl=scan", n), func(b *testing.B) { takes(b, func() int { return 2 * n }) })
		b.Run(fmt.Sprintf("n=%d/impl=index", n), func(b *testing.B) { takes(b, func() int { return 100 }) })
	}
}
`

// onEveryScreen holds a report to what any reader needs: its answer first, and every figure within reach.
func onEveryScreen(t *testing.T, page *browsertest.Page, name string, says ...string) {
	t.Helper()
	text := page.Eval[string]("document.body.textContent")
	for _, want := range says {
		if !strings.Contains(text, want) {
			t.Errorf("the report of %s lacks %q:\n%s", name, want, page.Eval[string]("document.body.innerText"))
		}
	}
	page.Holds(fmt.Sprintf(`document.querySelector("h1").textContent.startsWith(%q)`, says[0]))
	for _, width := range []int64{390, 1280} {
		for scheme, paper := range map[string]string{"light": "rgb(255, 255, 255)", "dark": "rgb(18, 22, 28)"} {
			page.Screen(width, scheme)
			page.Await(`[...document.querySelectorAll(".chart, th, tr:not(.more) td:not(.plot, :empty)")].every(cell =>
				cell.matches(".plot") || cell.checkVisibility() && cell.getBoundingClientRect().right <= innerWidth)`)
			page.Holds(`document.documentElement.scrollWidth <= innerWidth`)
			page.Holds(fmt.Sprintf(`getComputedStyle(document.body).backgroundColor == %q`, paper))
			page.Snap(fmt.Sprint(name, "-", width, "-", scheme))
		}
	}
	// From the filter, Tab passes the headings and reaches a row, and Enter shows its samples.
	page.Do(chromedp.Focus(chromedp.ID("filter")))
	for range page.Eval[int](`document.querySelector("thead").querySelectorAll("button").length + 1`) {
		page.Do(chromedp.KeyEvent(kb.Tab))
	}
	page.Do(chromedp.KeyEvent(kb.Enter))
	page.Holds(`document.activeElement.querySelector(".more .axis")?.checkVisibility()`)
}

func TestReportsOfAChangeInABrowser(t *testing.T) {
	t.Parallel()
	p := newRepo(t, codec)
	report := p.path("../run/report.html")
	gate := func(exit int, args ...string) {
		t.Helper()
		p.quick("gate", append(args, "-out=../run", "-bench=code")...).wantExit(exit)
	}
	p.replace("codec.go", "400, 0", "100, 0")
	gate(exitDone)
	page := browsertest.Open(t, report)
	onEveryScreen(t, page, "pass", "Pass: 1 of 2 benchmarks got better", "Encode is better: time -75%", "proven to have gained more than the threshold")

	p.replace("codec.go", "100, 0", "400, 6")
	// On a loaded machine, a short budget may end before the first samples.
	for seconds, sampled := 4, false; !sampled; seconds *= 2 {
		r := p.quick("gate", "-out=../run", "-bench=Decode", "-threshold=1%", fmt.Sprintf("-budget=%ds", seconds)).wantExit(exitError)
		sampled = t.Failed() || len(r.Rows) > 0 && r.Rows[0].Interval != nil && r.Rows[0].Low != nil
	}
	page.Visit(report)
	onEveryScreen(t, page, "inconclusive", "Inconclusive", "Decode is unclear", "-budget", "a gate cannot pass until this row is settled")

	p.replace("codec.go", "400, 6", "1600, 0")
	p.replace("codec.go", "b.kept[:0]", "make([]byte, 64)")
	gate(exitGateFailed, "-no-profile=false")
	page.Visit(report)
	onEveryScreen(t, page, "failed", "Gate failed", "(*Buffer).Encode (codec.go:9)", "[[accept]]")
	followsACauseAndComesBack(page)
}

func followsACauseAndComesBack(page *browsertest.Page) {
	const filtered = `document.getElementById("filter").value == "worse" && document.querySelectorAll("tbody:not([hidden])").length == 1 && document.querySelector("tbody.open")`
	page.Do(chromedp.SendKeys(chromedp.ID("filter"), "worse"))
	page.Holds(filtered)
	page.Do(chromedp.Click(chromedp.CSS(`tbody a[href^="#why"]`)))
	page.Leave(chromedp.Click(chromedp.CSS(`:target .flame[href*="heap"]`)))
	page.Await(`document.querySelector(".separator")`)
	page.Holds(`/base 0.*B, head 64.*B, difference \+64/.test(document.getElementById("totals").textContent)`)
	page.Screen(390, "dark")
	page.Do(chromedp.SendKeys(chromedp.ID("find"), "(*Buffer).Encode"))
	page.Await(`document.querySelector(".hilite")`)
	page.Holds(`getComputedStyle(document.body).backgroundColor == "rgb(18, 22, 28)"`)
	page.Snap("flame-390-dark")
	page.Screen(1280, "light")
	page.Snap("flame-1280-light")
	page.Leave(chromedp.Click(chromedp.ID("back")))
	page.Holds(filtered + ` && document.querySelector(".why:target")`)
	page.Leave(chromedp.Click(chromedp.CSS(".flame")))
	page.Back()
	page.Holds(filtered)
}

func TestReportsOfARankingAndARangeInABrowser(t *testing.T) {
	t.Parallel()
	p := newRepo(t, codec)
	base, report := p.git("rev-parse", "HEAD"), p.path("../run/report.html")
	p.quick("run", "-out=../run", "-bench=Search").wantExit(exitDone)
	page := browsertest.Open(t, report)
	onEveryScreen(t, page, "crossover", "scan is fastest in 1 of 2", "20.0× [", "as fast as the runner-up", "The winner changes in Search near n=50")

	var hashes []string
	for _, nanos := range []string{"404", "10400", "10500"} {
		p.writeFile("codec.go", strings.Replace(p.git("show", base+":codec.go"), "400", nanos, 1))
		hashes = append(hashes, p.commit("Encode in "+nanos+" ns"))
	}
	p.overRange("bisect", base, "-out=../run", "-bench=Encode").wantCulprit(hashes[1])
	page.Visit(report)
	onEveryScreen(t, page, "bisect", "The culprit is "+hashes[1][:10], "Encode in 10400 ns", "git show")

	p.overRange("history", base, "-out=../history", "-bench=Encode").wantExit(exitDone)
	page.Visit(p.path("../history/report.html"))
	onEveryScreen(t, page, "history", "Over 3 commits: 1 worse", "benchrun bisect -base "+hashes[0][:12]+" -head "+hashes[1][:12])
	page.Holds(`document.querySelectorAll(".chart circle").length == 4`)
	page.Do(chromedp.SendKeys(chromedp.ID("filter"), hashes[1][:7]))
	page.Holds(`document.querySelectorAll("tbody:not([hidden])").length == 1`)
}
