package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/session"
)

func (a *app) bisectCommand() *cli.Command {
	return &cli.Command{
		Name: "bisect", Usage: "Which commit did it?", ArgsUsage: "[packages]",
		Description: "Checks that the ends differ, searches for the commit that made the largest change,\n" +
			"confirms it against its parent on fresh samples, and shows the cause.\n\n" +
			"Example:\n  benchrun bisect -base v1.2.0 -bench 'Parse/large' ./parser",
		Flags:  slices.Concat(rangeFlags("a `REV` from before the change"), measuringFlags()),
		Action: a.overRange(record.Bisect, (*session.Session).Bisect),
	}
}

func (a *app) historyCommand() *cli.Command {
	// A history takes no profiles.
	flags := slices.DeleteFunc(measuringFlags(), func(f cli.Flag) bool { return strings.Contains(f.Names()[0], "profile") })
	return &cli.Command{
		Name: "history", Usage: "How has it moved over a range of commits?", ArgsUsage: "[packages]",
		Description: "Pairs each commit with base, or evenly spread ones within -budget, and marks the steps.\n" +
			"Given the -out of an earlier history, it measures only what that lacks.\n\n" +
			"Examples:\n  benchrun history -base HEAD~20 -bench Parse\n  benchrun history -base v1.2.0 -budget 10m -out ../trend",
		Flags:  slices.Concat(rangeFlags("the `REV` that every commit is paired with"), flags, []cli.Flag{&cli.BoolFlag{Name: "no-profile", Hidden: true}}),
		Action: a.overRange(record.History, (*session.Session).History),
	}
}

func rangeFlags(baseUsage string) []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "base", Usage: baseUsage + " (required)"},
		&cli.StringFlag{Name: "head", Usage: "the last `REV` of the range", DefaultText: "HEAD"},
		testFlag(),
	}
}

// overRange makes the action of a command that works on the commits from -base to -head.
func (a *app) overRange(kind record.Kind, work func(s *session.Session, ctx context.Context, base, head string) error) cli.ActionFunc {
	return a.measuring(kind, func(ctx context.Context, c *cli.Command, s *session.Session) error {
		if c.String("base") == "" {
			return fmt.Errorf("%[1]s needs the start of the range, as in: benchrun %[1]s -base HEAD~20 -bench Parse", kind)
		}
		return work(s, ctx, c.String("base"), c.String("head"))
	})
}
