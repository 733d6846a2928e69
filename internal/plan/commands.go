package plan

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/benchrun/benchrun/internal/measure"
	"github.com/benchrun/benchrun/internal/measure/layout"
	"github.com/benchrun/benchrun/internal/measure/worker"
	"github.com/benchrun/benchrun/internal/record"
	"github.com/benchrun/benchrun/internal/record/policy"
	"github.com/benchrun/benchrun/internal/source"
	"github.com/benchrun/benchrun/internal/system/proc"
)

// A Command is one of the policy file's.
type Command struct {
	record.Command
	// Dir is the policy file's folder, from the top of the repository.
	Dir string
	// New is set if base's policy file lacks it.
	New bool
}

// A Program is one side of benchrun exec.
type Program struct {
	Name      string
	Args, Env []string
}

// commandSide is what one side's command turned out to be.
type commandSide struct {
	label  string
	leaves []*worker.Leaf
	pool   *layout.Pool
}

// hasOnlyCommands reports whether a tree is no Go project, so that only its policy file can name benchmarks.
func (p *Planner) hasOnlyCommands(c *Code) bool {
	return c.Tree != nil && len(p.Packages) == 0 && moduleAbove(c.dir, c.Tree) == "" && modulesIn(c.top()) == nil && policy.Find(c.top(), c.dir) != ""
}

// Exec plans the ranking of whole programs, which run in dir.
func (p *Planner) Exec(ctx context.Context, dir string, programs []Program) ([]*measure.Job, error) {
	var sides []commandSide
	for _, program := range programs {
		c := &worker.Command{Args: program.Args, Env: slices.Concat(os.Environ(), []string{"PWD=" + dir}, program.Env), Dir: dir, Root: dir}
		side, err := p.discoverCommand(ctx, program.Name, c)
		if err != nil {
			return nil, err
		}
		sides = append(sides, side)
	}
	jobs := commandJobs("", "command", sides)
	for _, job := range jobs {
		leadWith(job, "")
	}
	return p.finish(ctx, jobs, nil)
}

// compareCommands builds and plans the policy file's commands on each side.
func (p *Planner) compareCommands(ctx context.Context, codes []*Code) (jobs []*measure.Job, _ error) {
	// Nothing is known of what a command reads, so any difference may matter.
	differs := func(c *Code) bool { return c.Config != nil || len(source.Changed(codes[0].Tree, c.Tree)) > 0 }
	for _, command := range p.Commands {
		g := &record.Group{Package: command.Name, Name: command.Name}
		if p.pattern.Within(command.Name) == "" || p.Only != nil && p.Only.Package != command.Name {
			continue
		}
		if p.skipsWhole(command.Name, command.Name) {
			continue
		}
		if p.judgesChange() && !slices.ContainsFunc(codes[1:], differs) && !p.Run.Policy.LimitsIn(command.Name) {
			g.Scope = record.Unaffected
			for _, code := range codes {
				g.Entries = append(g.Entries, &record.Entry{Side: code.Label})
			}
			jobs = append(jobs, &measure.Job{Group: g})
			continue
		}
		sides := make([]commandSide, len(codes))
		for i, code := range codes {
			var err error
			if sides[i], err = p.buildCommand(ctx, code, command); err != nil {
				return nil, err
			}
		}
		if command.New && sides[0].leaves[0].Failure != nil {
			sides[0].leaves = nil
		}
		jobs = append(jobs, commandJobs(command.Name, command.Name, sides)...)
	}
	return jobs, nil
}

// buildCommand builds a command in a side's copy, once, and discovers it there.
func (p *Planner) buildCommand(ctx context.Context, code *Code, command Command) (commandSide, error) {
	dir := code.folder(command.Dir)
	env := append(code.Tree.Environ(dir), "PWD="+dir)
	if c := code.Config; c != nil {
		env = append(env, c.Env...)
		env = append(env, "GOFLAGS="+proc.Getenv(env, "GOFLAGS")+" "+goflags(c.Flags))
	}
	if _, built := code.builds[command.Name]; !built && command.Build != nil {
		p.Progress("building", 0, 0, command.Name)
		began := time.Now()
		if code.builds == nil {
			code.builds = map[string]error{}
		}
		// A build is not limited, as the go command's are not.
		code.builds[command.Name] = p.Runner.Prepare(ctx, &worker.Command{Args: command.Build, Env: env, Dir: dir, Root: code.top(), Timeout: 1000 * time.Hour})
		p.spend("build", began)
	}
	err := code.builds[command.Name]
	if failure, ok := errors.AsType[*worker.Failure](err); ok {
		return commandSide{label: code.Label, leaves: []*worker.Leaf{{Failure: failure}}}, nil
	} else if err != nil {
		return commandSide{}, err
	}
	return p.discoverCommand(ctx, code.Label, &worker.Command{Args: command.Run, Env: env, Dir: dir, Root: code.top()})
}

// goflags quotes as the go command reads GOFLAGS: around whole words, with no escapes.
func goflags(flags []string) string {
	var words []string
	for _, flag := range flags {
		quote := "'"
		if strings.Contains(flag, quote) {
			quote = `"`
		}
		words = append(words, quote+flag+quote)
	}
	return strings.Join(words, " ")
}

func (p *Planner) discoverCommand(ctx context.Context, label string, c *worker.Command) (commandSide, error) {
	defer p.spend("discover", time.Now())
	p.Progress("discovering", 0, 0, label)
	// A hang must show before the budget ends.
	if c.Timeout, c.Procs = p.Timeout, p.Procs[0]; !p.Deadline.IsZero() {
		c.Timeout = min(c.Timeout, time.Until(p.Deadline)/2)
	}
	leaves, err := p.Runner.DiscoverCommand(ctx, c)
	return commandSide{label, leaves, &layout.Pool{Program: layout.Single{}}}, err
}

// commandJobs has a job for each result that any side prints, or else one of the given name for the whole command.
func commandJobs(pkg, name string, sides []commandSide) (jobs []*measure.Job) {
	var names []string
	byName := make([]map[string]*worker.Leaf, len(sides))
	for i, side := range sides {
		byName[i] = map[string]*worker.Leaf{}
		for _, leaf := range side.leaves {
			known := slices.ContainsFunc(byName[:i], func(earlier map[string]*worker.Leaf) bool {
				return earlier[leaf.Name] != nil && earlier[leaf.Name].Failure == nil
			})
			if byName[i][leaf.Name] = leaf; !known && leaf.Failure == nil {
				names = append(names, leaf.Name)
			}
		}
	}
	if names == nil {
		names = []string{worker.Whole}
	}
	for _, printed := range names {
		job := &measure.Job{Group: &record.Group{Package: pkg, Name: name}}
		if printed != worker.Whole {
			job.Group.Name = record.Redact(nameOf(worker.Benchmark{Name: printed}))
		}
		for i, side := range sides {
			entry := &record.Entry{Side: side.label, State: record.Absent}
			job.Group.Entries = append(job.Group.Entries, entry)
			if whole := byName[i][worker.Whole]; whole != nil && whole.Failure != nil {
				entry.State, entry.Output = whole.Failure.State, whole.Failure.Output
			} else if leaf := byName[i][printed]; leaf != nil {
				entry.State, job.Sides = "", append(job.Sides, &measure.Side{Entry: entry, Leaf: leaf, Layouts: side.pool})
			}
		}
		jobs = append(jobs, job)
	}
	return jobs
}
