// Package report shows a judged run as text, Markdown, HTML and formats for
// machines. It decides no verdict: those come from package compare.
//
// The three formats for people draw one document, which holds every sentence
// and table, so they cannot disagree.
package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/benchrun/benchrun/internal/compare"
)

// Options fit a report to where it is shown.
type Options struct {
	// Color allows ANSI colours in text.
	Color bool
	// Width is the terminal's width in columns, or 0 for no limit.
	Width int
	// Dir is the run folder as the user would type it, for commands and links.
	Dir string
}

var formats = []struct {
	name  string
	write func(*bytes.Buffer, *compare.Result, Options) error
}{
	{"text", writeText},
	{"json", writeJSON},
	{"markdown", writeMarkdown},
	{"html", writeHTML},
	{"csv", writeCSV},
	{"benchstat", writeBenchstat},
	{"junit", writeJUnit},
}

// Formats lists the formats that Write knows, the default first.
func Formats() []string {
	var names []string
	for _, f := range formats {
		names = append(names, f.name)
	}
	return names
}

// Write writes res to w in one of Formats.
func Write(w io.Writer, format string, res *compare.Result, opt Options) error {
	for _, f := range formats {
		if f.name != format {
			continue
		}
		var out bytes.Buffer
		err := f.write(&out, res, opt)
		if err == nil {
			_, err = out.WriteTo(w)
		}
		if err != nil {
			return fmt.Errorf("cannot write the %s report: %w", format, err)
		}
		return nil
	}
	return fmt.Errorf("unknown format %q; use one of %s", format, strings.Join(Formats(), ", "))
}

const chartsDir = "charts"

// Save writes benchstat.txt, report.md, report.html and charts/*.svg into the
// run folder dir, in place of any from before.
func Save(dir string, res *compare.Result) error {
	if err := save(dir, res); err != nil {
		return fmt.Errorf("cannot save the report: %w; free some space or name another folder with -out", err)
	}
	return nil
}

func save(dir string, res *compare.Result) error {
	doc := newDocument(res, "")
	stats := benchstatText(res)
	charts := doc.charts()
	var page bytes.Buffer
	if err := renderHTML(&page, doc, charts, stats); err != nil {
		return err
	}
	charts = append(doc.ratioCharts(), charts...)
	files := map[string][]byte{
		"benchstat.txt": []byte(stats),
		"report.html":   page.Bytes(),
		"report.md":     []byte(renderMarkdown(doc, &attachments{charts, stats})),
	}
	err := os.RemoveAll(filepath.Join(dir, chartsDir))
	if len(charts) > 0 {
		err = errors.Join(err, os.MkdirAll(filepath.Join(dir, chartsDir), 0o777))
	}
	for _, c := range charts {
		files[c.path()] = []byte(c.standalone())
	}
	for name, data := range files {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, filepath.FromSlash(name)), data, 0o666)
		}
	}
	return err
}
