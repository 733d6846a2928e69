package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/benchrun/benchrun/internal/gobuild"
	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/plan"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/record/policy"
	"github.com/benchrun/benchrun/internal/report/progress"
	"github.com/benchrun/benchrun/internal/session"
)

// config reads the flags of a measuring command.
func (a *app) config(c *cli.Command) (session.Config, error) {
	cfg := session.Config{
		Dir: pathArg(c, "."), Out: pathArg(c, c.String("out")),
		Plan: plan.Options{
			Packages: packagesOf(c), Bench: c.String("bench"), Benchtime: c.String("benchtime"),
			Timeout: c.Duration("timeout"), AsIs: c.Bool("as-is"), Test: c.Bool("test"),
			Build: gobuild.Options{Flags: buildFlagsOf(c), Exec: c.String("exec")},
		},
		TestFlags: a.testArgs, Skip: c.String("skip"), Budget: c.Duration("budget"), Strict: c.Bool("strict"),
		ProfileKinds: profileKindsOf(c), Progress: progress.New(a.stderr),
	}
	if cfg.Budget < 0 || cfg.Plan.Timeout < 0 {
		return cfg, errors.New("-budget and -timeout cannot be negative; give a time such as 90s or 10m")
	}
	if cfg.Plan.Timeout == 0 {
		cfg.Plan.Timeout = 1000 * time.Hour // as in go test, 0 is no limit
	}
	if c.Bool("short") {
		cfg.TestFlags = append([]string{"-test.short"}, cfg.TestFlags...)
	}
	var errs [7]error
	cfg.Threshold, errs[0] = percentOf(c, "threshold")
	cfg.Precision, errs[6] = percentOf(c, "precision")
	cfg.Plan.Procs, errs[1] = procsOf(c)
	cfg.Measure, errs[2] = samplingOf(c)
	cfg.Shard, errs[3] = shardOf(c)
	if _, err := worker.ParsePattern(cfg.Skip); err != nil {
		errs[4] = fmt.Errorf("-skip: %w", err)
	}
	if c.IsSet("profile") {
		if cfg.Profile, errs[5] = regexp.Compile(c.String("profile")); errs[5] != nil {
			errs[5] = fmt.Errorf("-profile: %w", errs[5])
		}
	}
	cfg.Measure.Timeout = cfg.Plan.Timeout
	return cfg, errors.Join(errs[:]...)
}

// pathArg makes a path from the command line absolute. As with the go command, -C comes first.
func pathArg(c *cli.Command, path string) string {
	if path == "" {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.String("C"), path)
	}
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// packagesOf makes folders relative, so that they name the same place in each side's checkout.
func packagesOf(c *cli.Command) []string {
	packages := slices.Clone(c.Args().Slice())
	for i, p := range packages {
		if rel, err := filepath.Rel(pathArg(c, "."), p); filepath.IsAbs(p) && err == nil {
			packages[i] = "./" + filepath.ToSlash(rel)
		}
	}
	return packages
}

func buildFlagsOf(c *cli.Command) []string {
	var flags []string
	for _, name := range slices.Concat([]string{"tags"}, buildSwitches, buildValues) {
		for _, value := range valuesOf(c, name) {
			flags = append(flags, "-"+name+"="+value)
		}
	}
	return flags
}

// valuesOf returns what the user gave a flag, as text.
func valuesOf(c *cli.Command, name string) []string {
	if !c.IsSet(name) {
		return nil
	}
	if values, ok := c.Value(name).([]string); ok {
		return values
	}
	return []string{fmt.Sprint(c.Value(name))}
}

func profileKindsOf(c *cli.Command) []record.ProfileKind {
	if c.Bool("no-profile") {
		return nil
	}
	kinds := []record.ProfileKind{record.CPU, record.Heap}
	for _, kind := range []record.ProfileKind{record.Block, record.Mutex} {
		if c.Bool("profile-" + string(kind)) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

func percentOf(c *cli.Command, flag string) (float64, error) {
	if !c.IsSet(flag) {
		return 0, nil
	}
	fraction, ok := policy.ParsePercent(c.String(flag))
	if !ok {
		return 0, fmt.Errorf("-%s %s: give a percentage above 0 with its sign, such as 3%%", flag, c.String(flag))
	}
	return fraction, nil
}

func procsOf(c *cli.Command) ([]int, error) {
	var list []int
	for word := range strings.SplitSeq(c.String("cpu"), ",") {
		procs, err := strconv.Atoi(strings.TrimSpace(word))
		switch {
		case strings.TrimSpace(word) == "":
		case err != nil || procs < 1:
			return nil, fmt.Errorf("-cpu %s: give whole numbers from 1, such as 1,4", c.String("cpu"))
		case !slices.Contains(list, procs):
			list = append(list, procs)
		}
	}
	if list == nil {
		return []int{runtime.GOMAXPROCS(0)}, nil
	}
	return list, nil
}

func samplingOf(c *cli.Command) (opt measure.Options, err error) {
	if opt.Jobs = c.Int("jobs"); c.IsSet("jobs") && opt.Jobs < 1 {
		return opt, fmt.Errorf("-jobs %d: give a number of cores from 1", opt.Jobs)
	}
	if c.Bool("turns") {
		opt.TurnsReason = "-turns was given"
	}
	if !c.IsSet("benchtime") {
		return opt, nil
	}
	text := c.String("benchtime")
	if count, ok := strings.CutSuffix(text, "x"); ok {
		opt.Iterations, err = strconv.Atoi(count)
	} else {
		opt.Benchtime, err = time.ParseDuration(text)
	}
	if err != nil || opt.Iterations <= 0 && opt.Benchtime <= 0 {
		return opt, fmt.Errorf("-benchtime %s: give a time such as 100ms, or a count such as 500x", text)
	}
	return opt, nil
}

func shardOf(c *cli.Command) (*record.Shard, error) {
	if !c.IsSet("shard") {
		return nil, nil
	}
	index, count, _ := strings.Cut(c.String("shard"), "/")
	i, errIndex := strconv.Atoi(index)
	n, errCount := strconv.Atoi(count)
	if errIndex != nil || errCount != nil || i < 1 || i > n {
		return nil, fmt.Errorf("-shard %s: give I/N with I from 1 to N, such as 2/4", c.String("shard"))
	}
	return &record.Shard{Index: i, Count: n}, nil
}

func seedOf(c *cli.Command) uint64 {
	if c.IsSet("seed") {
		return c.Uint64("seed")
	}
	return uint64(rand.Uint32())
}
