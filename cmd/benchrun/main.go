// Benchrun ranks implementations, compares patches and gates CI on Go
// benchmarks, and says why they differ. Run "benchrun help" for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v3"
)

// The exit codes.
const (
	exitDone       = 0
	exitGateFailed = 1
	exitError      = 2
)

func main() {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	// A second signal ends benchrun at once.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args, os.Stdout, os.Stderr))
}

// app is one invocation.
type app struct {
	stdout, stderr io.Writer
	// testArgs is what followed -args.
	testArgs []string
	exit     int
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := &app{stdout: stdout, stderr: stderr}
	if i := slices.IndexFunc(args, func(arg string) bool { return arg == "-args" || arg == "--args" }); i >= 0 {
		args, a.testArgs = args[:i], args[i+1:]
	}
	if err := a.root().Run(ctx, args); err != nil {
		fmt.Fprintln(stderr, "benchrun:", err)
		return exitError
	}
	return a.exit
}

func (a *app) root() *cli.Command {
	root := &cli.Command{
		Name:  "benchrun",
		Usage: "rank implementations, compare patches and gate CI on Go benchmarks",
		Description: "Examples:\n" +
			"  benchrun compare              what did my change do?\n" +
			"  benchrun run -bench Parse     which impl= variant is best?\n" +
			"  benchrun help gate            a command's flags and examples\n\n" +
			"Exit code 0 is done, 1 a failed gate, and 2 wrong usage or missing evidence.",
		Version:               version(),
		Writer:                a.stdout,
		ErrWriter:             a.stderr,
		EnableShellCompletion: true,
		ConfigureShellCompletionCommand: func(c *cli.Command) {
			c.Hidden, c.Writer, c.Usage = false, a.stdout, "Print the completion script for bash, zsh, fish or pwsh"
		},
		Flags:          []cli.Flag{&cli.StringFlag{Name: "C", Usage: "work in `DIR`, as if started there", TakesFile: true}},
		Commands:       a.commands(),
		ExitErrHandler: func(context.Context, *cli.Command, error) {},
		OnUsageError:   usageError,
		Action: func(_ context.Context, c *cli.Command) error {
			if name := c.Args().First(); name != "" {
				return fmt.Errorf("there is no command %q; did you mean %q? See benchrun help", name, cli.SuggestCommand(c.Commands, name))
			}
			c.Writer = a.stderr
			return errors.Join(cli.ShowRootCommandHelp(c), errors.New("name a command"))
		},
	}
	for _, c := range root.Commands {
		// Patterns and file names may hold commas, and a package may be called help.
		c.OnUsageError, c.DisableSliceFlagSeparator, c.HideHelpCommand = usageError, true, true
	}
	return root
}

func usageError(_ context.Context, c *cli.Command, err error, _ bool) error {
	hint := ""
	if _, name, ok := strings.Cut(err.Error(), "not defined: -"); ok {
		if name == "count" {
			hint = "; benchrun samples until each benchmark is decided, so limit it with -budget instead"
		} else if near := cli.SuggestFlag(c.VisibleFlags(), name, true); near != "" {
			hint = "; did you mean -" + strings.TrimLeft(near, "-") + "?"
		}
	}
	return fmt.Errorf("%w%s (see %s -h)", err, hint, c.FullName())
}

// release is set by make dist.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}
