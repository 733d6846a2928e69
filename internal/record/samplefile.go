package record

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A side's samples are one file in the Go benchmark format. Each begins with a
// line that other tools ignore:
//
//	# GROUP REGIME ROUND LAYOUT N [figures]
//
// The figures that stand for the side follow as an ordinary result line. Those
// that only served as a check stay on the first line, out of benchstat's sight.
// A finished file ends with endMark.
const endMark = "# end"

var unsafeInFileName = regexp.MustCompile(`[^a-z0-9_-]+`)

// FileName turns any label into a file name that is safe on every system and
// differs for different labels, even where case is ignored.
func FileName(label string) string {
	name := unsafeInFileName.ReplaceAllString(strings.ToLower(label), "_")
	if name == label && len(name) <= 60 && name != "" && name[0] != '-' {
		return name
	}
	sum := sha256.Sum256([]byte(label))
	return fmt.Sprintf("%s.%x", strings.TrimLeft(name[:min(len(name), 60)], "-"), sum[:4])
}

// SamplesPath is where a side's samples are, relative to the run folder.
func SamplesPath(side string) string {
	if side == "" {
		return samplesDir + "/all.unranked.txt"
	}
	return samplesDir + "/" + FileName(side) + ".txt"
}

// sampleFile renders one side's file, piece by piece.
type sampleFile struct {
	pending []byte
	pkg     string
}

func newSampleFile(run *Run) *sampleFile {
	s := &sampleFile{}
	for _, kv := range [][2]string{{"goos", run.Machine.OS}, {"goarch", run.Machine.Arch}, {"cpu", run.Machine.CPU}} {
		if kv[1] != "" {
			s.pending = fmt.Appendf(s.pending, "%s: %s\n", kv[0], kv[1])
		}
	}
	return s
}

func (s *sampleFile) add(g *Group, sample Sample) {
	if g.Package != s.pkg {
		s.pkg = g.Package
		s.pending = fmt.Appendf(s.pending, "pkg: %s\n", g.Package)
	}
	s.pending = fmt.Appendf(s.pending, "# %d %s %d %d %d", g.ID, sample.Regime(), sample.Round, sample.Layout, sample.N)
	var shown []byte
	for _, v := range sample.Values {
		to := &s.pending
		if g.shows(sample, v.Unit) {
			to = &shown
		}
		*to = strconv.AppendFloat(append(*to, ' '), v.Amount, 'f', -1, 64)
		*to = append(append(*to, ' '), v.Unit...)
	}
	s.pending = append(s.pending, '\n')
	if shown != nil {
		s.pending = fmt.Appendf(s.pending, "%s %d%s\n", g.PrintedName(), sample.N, shown)
	}
}

// take returns the text since the last call, which is good until the next add.
func (s *sampleFile) take() []byte {
	text := s.pending
	s.pending = s.pending[:0]
	return text
}

// Add gives e a sample and appends it to the side's file.
func (f *Folder) Add(g *Group, e *Entry, sample Sample) error {
	e.Samples = append(e.Samples, sample)
	if time.Now().After(f.nextSave) {
		if err := f.Save(); err != nil {
			return err
		}
	}
	file := f.files[e.Side]
	if file == nil {
		if err := os.MkdirAll(filepath.Join(f.Dir, samplesDir), 0o777); err != nil {
			return writeError(err)
		}
		file = newSampleFile(f.Run)
		f.files[e.Side] = file
	}
	file.add(g, sample)
	out, err := os.OpenFile(filepath.Join(f.Dir, SamplesPath(e.Side)), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err == nil {
		_, err = out.Write(file.take())
		err = errors.Join(err, out.Close())
	}
	if err != nil {
		return writeError(err)
	}
	return nil
}

// Rewrite puts the files in the groups' order and in step with their final regimes.
func (f *Folder) Rewrite() error {
	type part struct {
		group *Group
		entry *Entry
	}
	bySide := map[string][]part{}
	for _, g := range f.Run.Groups {
		for _, e := range g.Entries {
			bySide[e.Side] = append(bySide[e.Side], part{g, e})
		}
	}
	if err := os.MkdirAll(filepath.Join(f.Dir, samplesDir), 0o777); err != nil {
		return writeError(err)
	}
	for side, parts := range bySide {
		file := newSampleFile(f.Run)
		err := replaceFile(filepath.Join(f.Dir, SamplesPath(side)), func(out *bufio.Writer) {
			for _, p := range parts {
				for sample := range p.entry.AllSamples() {
					file.add(p.group, sample)
					_, _ = out.Write(file.take()) // the writer keeps its error
				}
			}
			_, _ = out.Write(append(file.take(), endMark+"\n"...))
		})
		if err != nil {
			return err
		}
		f.files[side] = file
	}
	return nil
}
