package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v3"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/report"
	"github.com/benchrun/benchrun/internal/report/progress"
	"github.com/benchrun/benchrun/internal/system/ci"
	"github.com/benchrun/benchrun/internal/system/paths"
)

// conclude judges a new run, prints it, saves its reports in dir unless that is "", and sets the exit code.
func (a *app) conclude(c *cli.Command, run *record.Run, dir string) error {
	result := compare.Judge(run)
	switch {
	case result.Outcome == compare.Error:
		a.exit = exitError
	case result.Outcome == compare.Regression && run.Kind == record.Gate:
		a.exit = exitGateFailed
	}
	// Saving comes first, since a reader that closes the pipe, as head does, ends the process.
	var saveErr error
	if dir != "" {
		saveErr = report.Save(dir, result)
	}
	err := errors.Join(a.print(c, result, dir), saveErr)
	if dir != "" && saveErr == nil {
		fmt.Fprintln(a.stderr, "benchrun: saved in", shortPath(dir))
	}
	if c.String("format") != "text" {
		// Whoever reads only the log must still learn why it failed.
		for _, reason := range result.Reasons() {
			fmt.Fprintln(a.stderr, "benchrun:", reason)
		}
	}
	if run.Kind == record.Gate {
		a.tellCI(result)
	}
	return err
}

func (a *app) print(c *cli.Command, result *compare.Result, dir string) error {
	width := progress.Width(a.stdout)
	out := bufio.NewWriter(a.stdout)
	err := report.Write(out, c.String("format"), result, report.Options{Color: width > 0 && os.Getenv("NO_COLOR") == "", Width: width, Dir: shortPath(dir)})
	return errors.Join(err, out.Flush())
}

// shortPath is a path as the user would type it.
func shortPath(path string) string {
	here, _ := os.Getwd() // without it, the full path serves
	if rel, inside := paths.Below(here, path); inside {
		return filepath.FromSlash(rel)
	}
	return path
}

// tellCI writes the step summary and the annotations. The verdict stands even if it cannot.
func (a *app) tellCI(result *compare.Result) {
	env, _ := ci.Detect(os.Getenv) // an unreadable event matters only for finding the base
	if env.Service != ci.GitHub {
		return
	}
	var summary bytes.Buffer
	err := report.Write(&summary, "markdown", result, report.Options{})
	if err == nil {
		err = env.AppendSummary(summary.Bytes())
	}
	for _, note := range report.Annotations(result) {
		err = errors.Join(err, ci.Annotate(a.stderr, ci.Level(note.Level), note.Title, note.File, note.Line, note.Message))
	}
	if err != nil {
		fmt.Fprintln(a.stderr, "benchrun: cannot write the step summary:", err)
	}
}
