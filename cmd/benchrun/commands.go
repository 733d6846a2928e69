package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/record/saved"
	"github.com/benchrun/benchrun/internal/report"
	"github.com/benchrun/benchrun/internal/session"
	"github.com/benchrun/benchrun/internal/source"
	"github.com/benchrun/benchrun/internal/system/ci"
)

func (a *app) commands() []*cli.Command {
	return []*cli.Command{
		{
			Name: "run", Usage: "Which implementation is best?", ArgsUsage: "[packages]",
			Description: "Ranks benchmarks whose names differ only in impl=, and measures the others.\n\n" +
				"Examples:\n  benchrun run -bench Asks ./bench\n  benchrun run -by name -bench 'Index(Byte|Rune)$' strings",
			Flags: slices.Concat([]cli.Flag{
				&cli.StringFlag{Name: "by", Value: "impl", Usage: "rank by the element `KEY`=; \"last\" for the last element, \"name\" for all that -bench matches"},
				&cli.StringFlag{Name: "baseline", Usage: "the variant `NAME` that others are held against", DefaultText: "the first that runs"},
				shardFlag(),
			}, measuringFlags()),
			Action: a.measuring(record.Ranking, func(ctx context.Context, c *cli.Command, s *session.Session) error {
				return s.Rank(ctx, c.String("by"), c.String("baseline"))
			}),
		},
		{
			Name: "compare", Usage: "What did my change do?", ArgsUsage: "[packages]",
			Description: "Compares the working tree with the merge base, or any revisions or patches with one base.\n\n" +
				"Examples:\n  benchrun compare\n  benchrun compare -base v1.2.0 -head main ./parser\n  benchrun compare -patch a.diff -patch b.diff\n" +
				"  benchrun compare -config 'gc200: GOGC=200'",
			Flags:  slices.Concat(changeFlags(), measuringFlags()),
			Action: a.measuring(record.Compare, compareChange),
		},
		{
			Name: "gate", Usage: "May this merge?", ArgsUsage: "[packages]",
			Description: "As compare, but reads .benchrun.toml, and exits with 1 if anything got worse\nand with 2 if evidence is missing.\n\n" +
				"Examples:\n  benchrun gate\n  benchrun gate -threshold 5% -budget 10m -format junit",
			Flags: slices.Concat(changeFlags(), []cli.Flag{
				&cli.BoolFlag{Name: "strict", Usage: "also fail on anything that could not be judged"},
			}, measuringFlags()),
			Action: a.measuring(record.Gate, compareChange),
		},
		{
			Name: "selftest", Usage: "How far can I trust this machine?", ArgsUsage: "[packages]",
			Description: "Compares the code with itself in other link layouts, and shows the false alarms\n" +
				"and the smallest change that each benchmark can show.\n\nExample:\n  benchrun selftest -threshold 1%",
			Flags: measuringFlags(),
			Action: a.measuring(record.Selftest, func(ctx context.Context, _ *cli.Command, s *session.Session) error {
				return s.Selftest(ctx)
			}),
		},
		{
			Name: "report", Usage: "Draw a saved run again", ArgsUsage: "DIR",
			Description: "Prints it. Needs no source, measures nothing and changes no file.\n\nExample:\n  benchrun report -format html .benchrun/2027-01-02T093000 > report.html",
			Flags:       []cli.Flag{formatFlag(), &cli.BoolFlag{Name: "redraw", Usage: "also rewrite the report files in DIR"}},
			Action:      a.report,
		},
		{
			Name: "diff", Usage: "Judge two saved go test -bench outputs", ArgsUsage: "OLD NEW",
			Description: "The samples are not paired, so a change in the machine looks like a change in the code.\n\nExample:\n  benchrun diff old.txt new.txt",
			Flags:       []cli.Flag{formatFlag(), thresholdFlag(), outFlag("also save a run folder in `DIR`")},
			Action:      a.diff,
		},
		a.execCommand(),
		a.bisectCommand(),
		a.historyCommand(),
		a.mergeCommand(),
		{
			Name: "version", Usage: "Print the version", Description: "Example:\n  benchrun version",
			Action: func(context.Context, *cli.Command) error {
				_, err := fmt.Fprintf(a.stdout, "benchrun %s %s %s/%s\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
				return err
			},
		},
	}
}

// measuring makes the action of a command that runs benchmarks.
func (a *app) measuring(kind record.Kind, work func(context.Context, *cli.Command, *session.Session) error) cli.ActionFunc {
	return func(ctx context.Context, c *cli.Command) error {
		cfg, err := a.config(c)
		if err != nil {
			return err
		}
		run := &record.Run{Kind: kind, Tool: version(), Seed: seedOf(c), Command: a.repeatCommand(c)}
		s, err := session.Do(ctx, cfg, run, func(ctx context.Context, s *session.Session) error { return work(ctx, c, s) })
		if err != nil {
			return err
		}
		return a.conclude(c, s.Run, s.Out)
	}
}

func compareChange(ctx context.Context, c *cli.Command, s *session.Session) error {
	change := session.Change{Base: c.String("base"), Heads: c.StringSlice("head"), Hint: func() (source.Hint, error) {
		env, err := ci.Detect(os.Getenv)
		return env.Hint, err
	}}
	for _, patch := range c.StringSlice("patch") {
		change.Patches = append(change.Patches, pathArg(c, patch))
	}
	for _, text := range c.StringSlice("config") {
		config, err := parseConfig(text)
		if err != nil {
			return fmt.Errorf("-config %q: %w", record.RedactLine(text), err)
		}
		change.Configs = append(change.Configs, config)
	}
	return s.Compare(ctx, change)
}

func (a *app) report(_ context.Context, c *cli.Command) error {
	if c.NArg() != 1 {
		return errors.New("report takes one run folder, as in: benchrun report .benchrun/<time>")
	}
	dir := pathArg(c, c.Args().First())
	run, err := record.Load(dir)
	if err != nil {
		return err
	}
	result := compare.Judge(run)
	if c.Bool("redraw") {
		err = report.Save(dir, result)
	}
	return errors.Join(err, a.print(c, result, dir))
}

func (a *app) diff(_ context.Context, c *cli.Command) error {
	if c.NArg() != 2 {
		return errors.New("diff takes two files of go test -bench output, as in: benchrun diff old.txt new.txt")
	}
	threshold, err := percentOf(c, "threshold")
	if err != nil {
		return err
	}
	run, err := saved.Load(pathArg(c, c.Args().Get(0)), pathArg(c, c.Args().Get(1)))
	if err != nil {
		return err
	}
	run.Tool, run.Command, run.Policy.Threshold = version(), a.repeatCommand(c), threshold
	out := pathArg(c, c.String("out"))
	if out != "" {
		folder, err := record.Create(out, run)
		if err != nil {
			return err
		}
		if err := folder.Close(); err != nil {
			return err
		}
	}
	return a.conclude(c, run, out)
}
