package gobuild

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// relinker repeats the go command's own link step with other seeds, and with the
// matching linker. A layout then costs half as much, since nothing is listed or hashed again.
type relinker struct {
	once sync.Once
	// command is empty if the step could not be learnt.
	command, env []string
}

// Prepare does what all layouts after the first have in common, once.
func (p *Program) Prepare(ctx context.Context) {
	r := &p.relinker
	r.once.Do(func() { r.command, r.env = p.learnLinkStep(ctx) })
}

// relink reports whether it has made the layout. If not, the go command must.
func (p *Program) relink(ctx context.Context, layout int) bool {
	p.Prepare(ctx)
	r := &p.relinker
	if r.command == nil {
		// What the go command links now is not known to be of the recorded build.
		_ = os.Remove(p.buildIDFile())
		return false
	}
	path := p.path(layout)
	if _, err := os.Stat(path); err == nil {
		return true
	}
	// Renamed into place, so that a binary which exists is whole.
	unfinished := filepath.Join(p.Toolchain.workDir, filepath.Base(path))
	command := slices.Clone(r.command)
	command[slices.Index(command, "-o")+1] = unfinished
	for i, word := range command {
		if strings.HasPrefix(word, "-randlayout=") {
			command[i] = fmt.Sprintf("-randlayout=%d", p.Salt+layout)
		}
	}
	_, _, err := p.Toolchain.execute(ctx, r.env, command[0], command[1:]...)
	return err == nil && os.Rename(unfinished, path) == nil
}

func (p *Program) buildIDFile() string {
	return filepath.Join(p.Toolchain.slot.Dir, p.filePrefix()+"build")
}

func (p *Program) learnLinkStep(ctx context.Context) (command, env []string) {
	// The go command shows no link step for a binary that is up to date, so it gets a new name.
	scrap := filepath.Join(p.Toolchain.workDir, filepath.Base(p.path(0)))
	defer os.Remove(scrap)
	log, err := p.goLink(ctx, 2, "-x", "-work", "-o", scrap)
	if err != nil {
		return nil, nil
	}
	command, env = parseLinkStep(log)
	id := slices.IndexFunc(command, func(word string) bool { return strings.HasPrefix(word, "-buildid=") })
	if id < 0 || command[id] == "-buildid=" {
		return nil, nil
	}
	// Under -toolexec the linker is not the first word.
	linker := &command[slices.Index(command, "-o")-1]
	*linker = cmp.Or(p.Toolchain.matchingLinker(), *linker)
	if p.forgetOtherBuilds(command[id]+*linker) != nil {
		return nil, nil
	}
	// A link is given one core, and takes less of it without threads of its own.
	env = append(env, "GOMAXPROCS=1")
	// The go command passes on what it read from its own settings file.
	for name, value := range p.Toolchain.Settings {
		env = append(env, name+"="+value)
	}
	return command, env
}

// forgetOtherBuilds removes the layouts that an earlier run linked from other code.
func (p *Program) forgetOtherBuilds(buildID string) error {
	if old, _ := os.ReadFile(p.buildIDFile()); string(old) == buildID {
		return nil
	}
	dir := p.Toolchain.slot.Dir
	files, err := os.ReadDir(dir)
	for _, file := range files {
		if path := filepath.Join(dir, file.Name()); strings.HasPrefix(file.Name(), p.filePrefix()) && path != p.path(1) {
			err = errors.Join(err, os.Remove(path))
		}
	}
	if err != nil {
		return err
	}
	return os.WriteFile(p.buildIDFile(), []byte(buildID), 0o666)
}

var (
	workLine = regexp.MustCompile(`(?m)^WORK=(.*?)\r?$`)
	linkLine = regexp.MustCompile(`(?m)^((?:\w+='[^']*' )*)(.* -o .* -importcfg .*importcfg\.link"? .*)$`)
	envWord  = regexp.MustCompile(`(\w+)='([^']*)'`)
	goWord   = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\S+`)
)

// parseLinkStep finds the linker's command line in the log of go -x -work.
func parseLinkStep(log string) (command, env []string) {
	work, link := workLine.FindStringSubmatch(log), linkLine.FindStringSubmatch(log)
	if work == nil || link == nil {
		return nil, nil
	}
	for _, m := range envWord.FindAllStringSubmatch(link[1], -1) {
		env = append(env, m[1]+"="+m[2])
	}
	for _, word := range goWord.FindAllString(link[2], -1) {
		if unquoted, err := strconv.Unquote(word); err == nil && word[0] == '"' {
			word = unquoted
		}
		command = append(command, strings.ReplaceAll(word, "$WORK", work[1]))
	}
	if i := slices.Index(command, "-o"); i < 1 || i == len(command)-1 {
		return nil, nil
	}
	return command, env
}
