package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/benchrun/benchrun/internal/report"
)

// The go command's build flags, which are passed on as they are.
var (
	buildSwitches = []string{"race", "msan", "asan", "cover", "trimpath", "linkshared", "modcacherw"}
	buildValues   = []string{
		"gcflags", "ldflags", "asmflags", "gccgoflags", "mod", "modfile", "overlay", "pgo", "p", "toolexec",
		"buildmode", "buildvcs", "compiler", "covermode", "coverpkg", "installsuffix", "pkgdir",
	}
)

func formatFlag() cli.Flag {
	formats := strings.Join(report.Formats(), "|")
	return &cli.StringFlag{Name: "format", Value: "text", Usage: "print the result as `FORMAT`: " + formats, Validator: func(format string) error {
		if !slices.Contains(report.Formats(), format) {
			return fmt.Errorf("choose one of %s", formats)
		}
		return nil
	}}
}

func outFlag(usage string) cli.Flag {
	return &cli.StringFlag{Name: "out", Usage: usage, TakesFile: true}
}

func thresholdFlag() cli.Flag {
	return &cli.StringFlag{Name: "threshold", Usage: "the smallest change that matters, as a `PERCENT`", DefaultText: "3%"}
}

func shardFlag() cli.Flag {
	return &cli.StringFlag{Name: "shard", Usage: "measure only part `I/N` of the benchmarks, for benchrun merge"}
}

func testFlag() cli.Flag {
	return &cli.BoolFlag{Name: "test", Usage: "run the measured packages' tests first, and fail a side that breaks any"}
}

func changeFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "base", Usage: "the `REV` to compare with", DefaultText: "the merge base"},
		&cli.StringSliceFlag{Name: "head", Usage: "a `REV` to judge in place of the working tree; several are ranked"},
		&cli.StringSliceFlag{Name: "patch", Usage: "a `FILE` to apply to base and judge; several are ranked", TakesFile: true},
		&cli.StringSliceFlag{Name: "config", Usage: "a side that is the same code with other settings and build flags, as `'NAME: WORDS'`; several are ranked"},
		testFlag(),
		&cli.BoolFlag{Name: "as-is", Usage: "measure each side's own version of an edited benchmark"},
		shardFlag(),
	}
}

func measuringFlags() []cli.Flag {
	flags := []cli.Flag{
		&cli.StringFlag{Name: "bench", Value: ".", Usage: "measure the benchmarks that match `PATTERN`, as in go test"},
		&cli.StringFlag{Name: "skip", Usage: "leave out the benchmarks that match `PATTERN`, as in go test"},
		formatFlag(),
		outFlag("save the run in `DIR` (default: .benchrun/<time>)"),
		thresholdFlag(),
		&cli.DurationFlag{Name: "budget", Usage: "limit the whole run to `TIME`", DefaultText: "about 20s a benchmark"},
		&cli.DurationFlag{Name: "timeout", Value: 5 * time.Minute, Usage: "fail a call of a benchmark after `TIME`"},
		&cli.BoolFlag{Name: "no-profile", Usage: "take no profiles, and so name no causes"},
		&cli.StringFlag{Name: "profile", Usage: "profile the benchmarks that match `REGEXP`, changed or not"},
		&cli.BoolFlag{Name: "profile-block", Usage: "take block profiles too"},
		&cli.BoolFlag{Name: "profile-mutex", Usage: "take mutex profiles too"},
		&cli.BoolFlag{Name: "turns", Usage: "never share a core: run one side at a time, on the wall clock"},
		&cli.StringFlag{Name: "benchtime", Usage: "the length of go test's own run, as a `TIME` or as Nx", DefaultText: "1s"},
		&cli.StringFlag{Name: "precision", Usage: "go on until each interval is within `PERCENT` either way, though its verdict is settled"},
		&cli.IntFlag{Name: "jobs", Usage: "measure on `N` cores", DefaultText: "all that are safe to use"},
		&cli.StringFlag{Name: "cpu", Usage: "a `LIST` of GOMAXPROCS values, as in go test"},
		&cli.BoolFlag{Name: "short", Usage: "set testing.Short"},
		&cli.StringFlag{Name: "exec", Usage: "run test binaries with `COMMAND`, as in go test"},
		&cli.StringFlag{Name: "tags", Usage: "a `LIST` of build tags; -race, -gcflags, -ldflags and the other build flags work too"},
		&cli.Uint64Flag{Name: "seed", Usage: "the `SEED` of the sides' order and the samples' sizes", DefaultText: "random"},

		// Habits from go test, which change nothing here.
		&cli.StringFlag{Name: "run", Hidden: true},
		&cli.StringFlag{Name: "vet", Hidden: true},
		&cli.BoolFlag{Name: "benchmem", Hidden: true},
	}
	for _, name := range buildSwitches {
		flags = append(flags, &cli.BoolFlag{Name: name, Hidden: true})
	}
	for _, name := range buildValues {
		flags = append(flags, &cli.StringSliceFlag{Name: name, Hidden: true})
	}
	return flags
}
