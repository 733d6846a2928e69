package record

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"
)

// Format is the version of the run folder that this build writes.
const Format = 2

// Kind is the command that made a run.
type Kind string

// The kinds of run.
const (
	Ranking  Kind = "run"
	Exec     Kind = "exec"
	Compare  Kind = "compare"
	Gate     Kind = "gate"
	Selftest Kind = "selftest"
	Diff     Kind = "diff"
	Bisect   Kind = "bisect"
	History  Kind = "history"
)

// Ranks reports whether the sides are alternatives, and not versions of one thing.
func (k Kind) Ranks() bool { return k == Ranking || k == Exec }

// Run is run.json, with the samples attached to its entries.
type Run struct {
	Format  int       `json:"format"`
	Kind    Kind      `json:"kind"`
	Tool    string    `json:"benchrun"`
	Started time.Time `json:"started"`
	// Seconds is the wall time of each phase: compile, build, watch, discover, count, confirm, calibrate, link, sample, audit, profile and total.
	Seconds map[string]float64 `json:"seconds,omitempty"`
	// Complete is false for a run that was interrupted or killed.
	Complete bool `json:"complete"`
	// Command repeats the run; one word an element, unquoted.
	Command []string `json:"command"`
	Machine Machine  `json:"machine"`
	Seed    uint64   `json:"seed"`
	// Revisions lists the code that was built, base first. A ranking has one.
	Revisions []Revision `json:"revisions"`
	Policy    Policy     `json:"policy"`
	// BasePolicy is the policy that the change replaces, if it edits the policy file.
	BasePolicy *Policy `json:"base_policy,omitempty"`
	// Precision, if set, is how far an interval may reach either way before sampling stops.
	Precision float64 `json:"precision,omitempty"`
	// Comparisons is how many pairs of sides share the whole run's
	// false-alarm allowance. A shard counts those of the other shards too.
	Comparisons int    `json:"comparisons"`
	Shard       *Shard `json:"shard,omitempty"`
	// Notices belong at the top of a report: how base was chosen, a changed
	// policy file, toolchain or dependency.
	Notices []string `json:"notices,omitempty"`
	// Errors are what ended the run early, or damaged it.
	Errors []string `json:"errors,omitempty"`
	// Gaps name what should have been measured and has no benchmark here, each with its remedy.
	Gaps []string `json:"gaps,omitempty"`
	// Changed lists the functions that the change alters, where that could be found out.
	Changed []Change `json:"changed,omitzero"`
	// Culprit is the commit that bisect confirmed.
	Culprit string   `json:"culprit,omitempty"`
	Groups  []*Group `json:"benchmarks"`
}

// Machine describes where a run was measured. It holds no host or user name.
type Machine struct {
	OS    string `json:"os"`
	Arch  string `json:"arch"`
	CPU   string `json:"cpu,omitempty"`
	Cores int    `json:"cores"`
}

// Revision is one version of the code.
type Revision struct {
	// Side is the label that entries and reports use.
	Side    string    `json:"side"`
	Commit  string    `json:"commit,omitempty"`
	Subject string    `json:"subject,omitempty"`
	Time    time.Time `json:"time,omitzero"`
	// Place is how many commits after base it comes, in a history or a bisection. Format 1 has none.
	Place int `json:"place,omitempty"`
	// Dirty marks a working tree with uncommitted changes on top of Commit.
	Dirty bool `json:"dirty,omitempty"`
	// File is the base name of the patch applied to Commit, or of a saved output.
	File      string `json:"file,omitempty"`
	GoVersion string `json:"go,omitempty"`
	// Env holds the few go env settings that change generated code.
	Env map[string]string `json:"env,omitempty"`
	// Settings holds GOFLAGS and the runtime's variables, such as GOGC.
	Settings map[string]string `json:"settings,omitempty"`
	// Config is the words of the -config that sets it apart from base.
	Config string `json:"config,omitempty"`
}

// Configured reports whether the sides are one code under different settings.
func (r *Run) Configured() bool {
	return slices.ContainsFunc(r.Revisions, func(rev Revision) bool { return rev.Config != "" })
}

// OneRuntime reports whether all sides have the same collector, with the same settings.
func (r *Run) OneRuntime() bool {
	return !slices.ContainsFunc(r.Revisions, func(rev Revision) bool {
		base := r.Revisions[0]
		return rev.GoVersion != base.GoVersion || !maps.Equal(rev.Env, base.Env) || !maps.Equal(rev.Settings, base.Settings)
	})
}

// Shard says which part of a split run this is.
type Shard struct {
	Index int `json:"index"` // from 1
	Count int `json:"count"`
	// Plan is a digest of the benchmarks of all shards together.
	Plan string `json:"plan"`
}

// Spend adds to the time of a phase.
func (r *Run) Spend(phase string, d time.Duration) {
	if r.Seconds == nil {
		r.Seconds = map[string]float64{}
	}
	r.Seconds[phase] = math.Round((r.Seconds[phase]+d.Seconds())*1e4) / 1e4
}

// Notice adds a notice unless the run already has it.
func (r *Run) Notice(format string, args ...any) {
	r.Notices = appendNew(r.Notices, fmt.Sprintf(format, args...))
}

// Gap adds a gap unless the run already has it.
func (r *Run) Gap(format string, args ...any) {
	r.Gaps = appendNew(r.Gaps, fmt.Sprintf(format, args...))
}

func appendNew(texts []string, text string) []string {
	if slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}

// Policies returns the policy that decides, and then any that it replaces.
// What either of them would judge is measured.
func (r *Run) Policies() []*Policy {
	if r.BasePolicy == nil {
		return []*Policy{&r.Policy}
	}
	return []*Policy{&r.Policy, r.BasePolicy}
}
