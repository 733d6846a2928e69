// Package browsertest opens saved pages in headless Chromium, for tests.
package browsertest

import (
	"context"
	"flag"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// patience bounds a whole test, and allows for a loaded machine.
const patience = 2 * time.Minute

// Page is a browser tab. When the test ends, it fails if the tab logged an
// error, threw an exception or asked for anything but a local file.
type Page struct {
	// Ctx runs any chromedp action in the tab.
	Ctx context.Context

	t        testing.TB
	mu       sync.Mutex
	problems []string
}

// Open starts a browser and shows the HTML file at path. It skips the test
// where no browser is on PATH.
func Open(t testing.TB, path string) *Page {
	t.Helper()
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(findBrowser(t)),
		chromedp.DisableGPU,
		chromedp.WindowSize(1280, 900),
		chromedp.StartTimeout(patience),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		// A request is seen and reported, but cannot leave the machine.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
		// Chromium refuses to start as root with its sandbox on.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	})
	p := &Page{t: t}
	ctx, stopClock := context.WithTimeout(context.Background(), patience)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithListener(p.watch))
	p.Ctx = ctx
	t.Cleanup(func() {
		for _, problem := range p.takeProblems() {
			t.Errorf("%s: %s", filepath.Base(path), problem)
		}
		closeTab()
		stopBrowser()
		stopClock()
	})
	p.Visit(path)
	return p
}

func findBrowser(t testing.TB) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("no browser: put chromium or google-chrome on PATH to run this test")
	return ""
}

// Visit shows another HTML file in the same tab.
func (p *Page) Visit(path string) {
	p.t.Helper()
	abs, err := filepath.Abs(path)
	if err != nil {
		p.t.Fatal(err)
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/")}
	p.Do(chromedp.Navigate(address.String()))
}

// Screen gives the tab a width in pixels, and the colour scheme "light" or "dark".
func (p *Page) Screen(width int64, scheme string) {
	p.t.Helper()
	p.Do(chromedp.EmulateViewport(width, 900))
	media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
	if _, err := chromedp.Call(p.Ctx, emulation.SetEmulatedMedia, media); err != nil {
		p.t.Fatal(err)
	}
	p.Await(fmt.Sprintf(`innerWidth == %d && matchMedia("(prefers-color-scheme:%s)").matches`, width, scheme))
}

// Snap saves a screenshot among the test's artifacts, under go test -artifacts.
func (p *Page) Snap(name string) {
	p.t.Helper()
	if flag.Lookup("test.artifacts").Value.String() != "true" {
		return
	}
	image, err := chromedp.Run(p.Ctx, chromedp.FullScreenshot(100))
	if err == nil {
		err = os.WriteFile(filepath.Join(p.t.ArtifactDir(), name+".png"), image, 0o666)
	}
	if err != nil {
		p.t.Fatal(err)
	}
}

// Holds fails the test unless a JavaScript expression is true.
func (p *Page) Holds(expression string) {
	p.t.Helper()
	if !p.Eval[bool]("Boolean(" + expression + ")") {
		p.t.Errorf("false in %s: %s", p.Eval[string]("document.title"), expression)
	}
}

// Leave takes a step that shows another page, and waits until that has loaded.
func (p *Page) Leave(step chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	from := p.Eval[string]("location.pathname")
	p.Do(step)
	// An expression fails while the page is being replaced.
	arrived := chromedp.Evaluate[bool](fmt.Sprintf(`location.pathname != %q && document.readyState == "complete"`, from))
	for p.Ctx.Err() == nil {
		if done, _ := chromedp.Run(p.Ctx, arrived); done {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	p.t.Fatal("the tab never left ", from)
}

// Back presses the browser's back button. A script that did so could lose its page before it had answered.
func (p *Page) Back() {
	p.t.Helper()
	// chromedp.NavigateBack waits for a load event, which a page from the back/forward cache does not fire.
	p.Leave(chromedp.Func(func(ctx context.Context, tab *chromedp.Target) error {
		history, err := cdp.Call(ctx, tab, page.GetNavigationHistory, cdp.Empty{})
		if err != nil {
			return err
		}
		_, err = cdp.Call(ctx, tab, page.NavigateToHistoryEntry, page.NavigateToHistoryEntryParams{EntryID: history.Entries[history.CurrentIndex-1].ID})
		return err
	}))
}

// Do runs steps, and ends the test if one fails.
func (p *Page) Do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.Ctx, steps...); err != nil {
		p.t.Fatal(err)
	}
}

// Eval returns the value of a JavaScript expression.
func (p *Page) Eval[T any](expression string) T {
	p.t.Helper()
	value, err := chromedp.Run(p.Ctx, chromedp.Evaluate[T](expression))
	if err != nil {
		p.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// Await waits until a JavaScript expression is true.
func (p *Page) Await(expression string) {
	p.t.Helper()
	poll := chromedp.Poll[bool]("Boolean("+expression+")", chromedp.WithPollingInterval(20*time.Millisecond))
	if _, err := chromedp.Run(p.Ctx, poll); err != nil {
		p.t.Fatalf("waiting for %s: %v", expression, err)
	}
}

func (p *Page) watch(event any) {
	problem := ""
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		problem = fmt.Sprint("exception: ", e.ExceptionDetails.Text)
		if thrown := e.ExceptionDetails.Exception; thrown != nil {
			problem += " " + thrown.Description
		}
	case *runtime.EventConsoleAPICalled:
		if e.Type == "error" || e.Type == "assert" {
			problem = "console error:"
			for _, arg := range e.Args {
				problem += " " + string(arg.Value)
			}
		}
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" {
			problem = "browser error: " + e.Entry.Text + " " + e.Entry.URL
		}
	case *network.EventRequestWillBeSent:
		if scheme, _, _ := strings.Cut(e.Request.URL, ":"); !slices.Contains([]string{"file", "data", "blob", "about"}, scheme) {
			problem = "network request: " + e.Request.URL
		}
	}
	if problem != "" {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.problems = append(p.problems, problem)
	}
}

func (p *Page) takeProblems() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	problems := p.problems
	p.problems = nil
	return problems
}
