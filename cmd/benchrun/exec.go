package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/benchrun/benchrun/internal/plan"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/session"
)

func (a *app) execCommand() *cli.Command {
	applies := []string{"format", "out", "threshold", "budget", "timeout", "turns", "precision", "jobs", "seed"}
	flags := slices.DeleteFunc(measuringFlags(), func(f cli.Flag) bool { return !slices.Contains(applies, f.Names()[0]) })
	return &cli.Command{
		Name: "exec", Usage: "Which command is fastest?", ArgsUsage: "'COMMAND'...",
		Description: "Ranks whole commands against the first, by wall time, CPU time and peak memory.\n" +
			"A command that prints Go benchmark lines is ranked by those.\n\n" +
			"Example:\n  benchrun exec -name fast -name best 'gzip -1 -c old.txt' 'gzip -9 -c old.txt'",
		Flags: append([]cli.Flag{
			&cli.StringSliceFlag{Name: "name", Usage: "a `NAME` for each command, in their order", DefaultText: "its text"},
			&cli.BoolFlag{Name: "shell", Usage: "run each command through sh, or on Windows cmd"},
			&cli.BoolFlag{Name: "no-profile", Hidden: true},
		}, flags...),
		Action: a.measuring(record.Exec, func(ctx context.Context, c *cli.Command, s *session.Session) error {
			programs, err := programsOf(c.Args().Slice(), c.StringSlice("name"), c.Bool("shell"))
			if err != nil {
				return err
			}
			return s.Exec(ctx, programs)
		}),
	}
}

func programsOf(lines, names []string, shell bool) (programs []plan.Program, err error) {
	if len(lines) == 0 {
		return nil, errors.New("exec takes commands, each in quotes, as in: benchrun exec './old -v' './new -v'")
	}
	if len(names) > len(lines) {
		return nil, fmt.Errorf("there are %d names for %d commands; put each command in quotes, and give it at most one -name", len(names), len(lines))
	}
	for i, line := range lines {
		p := plan.Program{Name: record.RedactLine(strings.TrimSpace(line))}
		if i < len(names) && names[i] != "" {
			p.Name = names[i]
		}
		if slices.ContainsFunc(programs, func(earlier plan.Program) bool { return earlier.Name == p.Name }) {
			p.Name += "#" + strconv.Itoa(i)
		}
		switch {
		case shell && runtime.GOOS == "windows":
			p.Args = []string{"cmd", "/C", line}
		case shell:
			p.Args = []string{"sh", "-c", line}
		default:
			if p.Args, err = splitWords(line); err != nil {
				return nil, fmt.Errorf("%s: %w", p.Name, err)
			}
		}
		for len(p.Args) > 0 && setting.MatchString(p.Args[0]) {
			p.Env, p.Args = append(p.Env, p.Args[0]), p.Args[1:]
		}
		if len(p.Args) == 0 {
			return nil, fmt.Errorf("command %d names no program; give one, as in './server -once'", i+1)
		}
		programs = append(programs, p)
	}
	return programs, nil
}
