package browsertest

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestSeesErrorsAndRequests(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	path := filepath.Join(t.TempDir(), "a page #1.html")
	html := `<img src="` + server.URL + `/pixel"><script>console.error("logged"); throw new Error("thrown")</script>`
	if err := os.WriteFile(path, []byte(html), 0o666); err != nil {
		t.Fatal(err)
	}
	p := Open(t, path)
	seen := ""
	for _, want := range []string{"network request: " + server.URL, `console error: "logged"`, "Error: thrown", "browser error: "} {
		for !strings.Contains(seen, want) {
			if p.Ctx.Err() != nil {
				t.Fatalf("never saw %q in:\n%s", want, seen)
			}
			time.Sleep(10 * time.Millisecond)
			seen += strings.Join(p.takeProblems(), "\n")
		}
	}
}
