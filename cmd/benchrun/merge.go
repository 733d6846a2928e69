package main

import (
	"context"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/benchrun/benchrun/internal/record"
)

func (a *app) mergeCommand() *cli.Command {
	return &cli.Command{
		Name: "merge", Usage: "Join the runs of -shard I/N into one", ArgsUsage: "DIR...",
		Description: "Judges them as one run, and exits with 1 if anything got worse.\n" +
			"Refuses a missing, repeated or mismatched shard.\n\n" +
			"Example:\n  benchrun gate -shard 1/2 -out shard-1\n  benchrun gate -shard 2/2 -out shard-2\n  benchrun merge shard-1 shard-2",
		Flags:  []cli.Flag{formatFlag(), outFlag("save the joined run in `DIR` (default: .benchrun/<time>)")},
		Action: a.merge,
	}
}

func (a *app) merge(_ context.Context, c *cli.Command) error {
	var dirs []string
	for _, dir := range c.Args().Slice() {
		dirs = append(dirs, shortPath(pathArg(c, dir)))
	}
	shards, err := record.LoadShards(dirs)
	if err != nil {
		return err
	}
	out := pathArg(c, c.String("out"))
	if out == "" {
		if out, err = record.DefaultDir(pathArg(c, "."), time.Now()); err != nil {
			return err
		}
	}
	run, err := shards.Save(out)
	if err != nil {
		return err
	}
	return a.conclude(c, run, out)
}
