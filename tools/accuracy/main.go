// Accuracy is the benchmark of benchrun itself. It plants changes of known size
// in a scratch repository, runs benchrun and its rivals on them, and prints how
// fast and how right each was. It exits 1 if a target is missed. Run it with make accuracy.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
)

func main() {
	binary := flag.String("benchrun", "bin/benchrun", "the benchrun `binary` to measure")
	out := flag.String("out", ".benchrun/accuracy", "the `folder` that keeps each part's trials")
	quick := flag.Bool("quick", false, "run one trial of a few cases, and no rivals")
	most := flag.Int("most", 30, "the most `runs` under any one set of conditions")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: accuracy [flags] [part ...]\n\nWith no part, all run. The summary covers every part that the folder holds.")
		for _, p := range parts {
			fmt.Fprintf(os.Stderr, "  %-8s %s\n", p.name, p.about)
		}
		fmt.Fprintln(os.Stderr, "  summary  measure nothing")
		flag.PrintDefaults()
	}
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *binary, *out, *quick, *most, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "accuracy:", err)
		if errors.Is(err, errMissed) {
			os.Exit(1)
		}
		os.Exit(2)
	}
}

func run(ctx context.Context, binary, out string, quick bool, most int, names []string) (err error) {
	var chosen []part
	for _, name := range names {
		if i := slices.IndexFunc(parts, func(p part) bool { return p.name == name }); i >= 0 {
			chosen = append(chosen, parts[i])
		} else if name != "summary" {
			return fmt.Errorf("there is no part %q; see -h", name)
		}
	}
	if len(names) == 0 {
		chosen = parts
	}
	if quick {
		chosen, out = []part{quickPart}, filepath.Join(out, "quick")
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	if len(chosen) > 0 {
		lab, err := newLab(ctx, binary)
		if err != nil {
			return err
		}
		for _, p := range chosen {
			if err == nil {
				err = lab.runPart(ctx, p, most, out)
			}
		}
		if err = errors.Join(err, os.RemoveAll(lab.dir)); err != nil {
			return err
		}
	}
	trials, err := loadTrials(out)
	if err != nil {
		return err
	}
	summarise(os.Stdout, trials)
	missed := checkTargets(os.Stdout, trials)
	return cmp.Or(writeNoise(filepath.Join(out, "noise.txt"), trials), missed)
}
