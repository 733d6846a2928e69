package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Load reads a run folder, finished or not.
func Load(dir string) (*Run, error) {
	run, err := readRun(dir)
	if err != nil {
		return nil, err
	}
	groups := make(map[int]*Group, len(run.Groups))
	var sides []string
	for _, g := range run.Groups {
		groups[g.ID] = g
		for _, e := range g.Entries {
			sides = append(sides, e.Side)
		}
	}
	slices.Sort(sides)
	for _, side := range slices.Compact(sides) {
		path := filepath.Join(dir, filepath.FromSlash(SamplesPath(side)))
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) && !run.Complete {
			continue
		}
		whole := false
		if err == nil {
			whole, err = parseSamples(string(data), side, groups)
		}
		if err != nil {
			return nil, fmt.Errorf("%s is damaged: %w; copy the run folder again or repeat the run", path, err)
		}
		if run.Complete && !whole {
			run.Complete = false
			run.Errors = append(run.Errors, SamplesPath(side)+" was cut short, so some samples are missing; copy the run folder again")
		}
	}
	for _, g := range run.Groups {
		// run.json may be older than the samples of a run that was killed.
		for _, e := range g.Entries {
			if g.Method == "" && len(e.Samples) > 0 {
				first := e.Samples[0]
				g.Method, g.Alone, g.Length = first.Method, first.Alone, first.Length
				g.Audited = run.Format > 1
			}
		}
	}
	return run, nil
}

func readRun(dir string) (*Run, error) {
	path := filepath.Join(dir, runFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not a run folder: it has no %s; name the folder that a run printed, such as %s/<time>", dir, runFile, DefaultRoot)
	} else if err != nil {
		return nil, err
	}
	var run Run
	// A newer format may not fit these types, but its number is still read.
	err = json.Unmarshal(data, &run)
	if run.Format > Format {
		return nil, fmt.Errorf("%s has format %d, and this benchrun reads up to %d; upgrade benchrun", path, run.Format, Format)
	}
	if err == nil {
		err = run.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w; copy the run folder again or repeat the run", path, err)
	}
	return &run, nil
}

func (r *Run) validate() error {
	if r.Format < 1 || r.Kind == "" {
		return errors.New("it has no format version or kind")
	}
	for _, g := range r.Groups {
		if g == nil || len(g.Entries) == 0 || slices.Contains(g.Entries, nil) {
			return errors.New("a benchmark has no sides")
		}
	}
	return nil
}

// parseSamples attaches the samples in text to their entries, and reports
// whether the file was finished. A last line with no newline was cut short.
func parseSamples(text, side string, groups map[int]*Group) (whole bool, err error) {
	var last *Sample
	number := 0
	for line := range strings.Lines(text) {
		number++
		if !strings.HasSuffix(line, "\n") {
			return false, nil
		}
		fields := strings.Fields(line)
		whole = strings.TrimSpace(line) == endMark
		switch {
		case whole || len(fields) == 0:
		case fields[0] == "#":
			if last = attachSample(fields[1:], side, groups); last == nil {
				return false, fmt.Errorf("line %d is not a sample of a benchmark in %s", number, runFile)
			}
		case strings.HasPrefix(line, "Benchmark"):
			_, values, ok := ParseFigures(fields[1:])
			if !ok || last == nil {
				return false, fmt.Errorf("line %d is not a result", number)
			}
			last.Values, last = append(values, last.Values...), nil
		}
	}
	return whole, nil
}

func attachSample(fields []string, side string, groups map[int]*Group) *Sample {
	if len(fields) < 5 {
		return nil
	}
	id, errID := strconv.Atoi(fields[0])
	round, errRound := strconv.Atoi(fields[2])
	layout, errLayout := strconv.Atoi(fields[3])
	n, values, ok := ParseFigures(fields[4:])
	regime, known := regimes[fields[1]]
	if errors.Join(errID, errRound, errLayout) != nil || !ok || !known || groups[id] == nil {
		return nil
	}
	for _, e := range groups[id].Entries {
		if e.Side == side {
			e.Samples = append(e.Samples, Sample{Method: regime.Method, Alone: regime.Alone, Length: regime.Length, Round: round, Layout: layout, N: n, Values: values})
			return &e.Samples[len(e.Samples)-1]
		}
	}
	return nil
}
