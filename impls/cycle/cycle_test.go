package cycle

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/benchrun/benchrun/impls/asks"
	"github.com/benchrun/benchrun/impls/headroom"
	"github.com/benchrun/benchrun/impls/nodes"
	"github.com/benchrun/benchrun/impls/resources"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// place makes up to limit placements, and calls each check after every one.
func place(t *testing.T, stack Stack, scenario Scenario, limit int, checks ...func(*Scheduler, Placement)) (made []Placement) {
	t.Helper()
	s, err := New(stack, scenario)
	for err == nil && len(made) < limit {
		var p Placement
		if p, err = s.Next(); err == nil {
			made = append(made, p)
			for _, check := range checks {
				check(s, p)
			}
		}
	}
	if err != nil && !errors.Is(err, ErrDone) {
		t.Fatalf("%v: %v", stack, err)
	}
	return made
}

func smallScenarios() map[string]Scenario {
	waves := TwoApps(40, 100, seeded())
	waves.Wave = 20
	crowded := GenerateTrace(15, 250, seeded())
	for i := 0; i < len(crowded.Pods); i += 7 {
		crowded.Pods[i].Models = []string{"small"}
	}
	trace := crowded.Replay(seeded())
	trace.Backlog = 30
	return map[string]Scenario{
		"two apps": TwoApps(25, 120, seeded()), "waves": waves, "many apps": ManyApps(20, 500, seeded()),
		"quota": UserQuota(20, 300, seeded()), "trace": trace,
	}
}

func everyStack(tables []string) (stacks []Stack) {
	for _, order := range asks.Variants.Names() {
		for _, table := range tables {
			for _, lister := range nodes.Variants.Names() {
				for _, checker := range headroom.Variants.Names() {
					stacks = append(stacks, Stack{order, table, lister, checker})
				}
			}
		}
	}
	return stacks
}

func expectEqualPlacements(t *testing.T, stacks []Stack, scenario Scenario, limit int) (want []Placement) {
	want = place(t, stacks[0], scenario, limit)
	for _, stack := range stacks[1:] {
		if !slices.Equal(place(t, stack, scenario, limit), want) {
			t.Fatalf("%v places differently from %v", stack, stacks[0])
		}
	}
	return want
}

func TestEveryCombinationPlacesAlike(t *testing.T) {
	const limit = 220 // long enough for a node to leave and return
	for name, scenario := range smallScenarios() {
		t.Run(name, func(t *testing.T) {
			tables := resources.TwoTypeVariants
			if name == "trace" {
				tables = resources.Variants
			}
			if made := expectEqualPlacements(t, everyStack(tables.Names()), scenario, limit); len(made) < limit {
				t.Errorf("only %d placements", len(made))
			}
		})
	}
}

// TestReplayPlacesAlike runs to the end: on BENCH_TRACE if that is set.
func TestReplayPlacesAlike(t *testing.T) {
	trace := GenerateTrace(150, 800, seeded())
	if path := os.Getenv("BENCH_TRACE"); path != "" {
		var err error
		if trace, err = ReadTrace(path); err != nil {
			t.Fatal(err)
		}
	}
	var stacks []Stack
	for _, v := range slices.Concat(Stacks, Ablations) {
		stacks = append(stacks, v.New)
	}
	made := expectEqualPlacements(t, stacks, trace.Replay(seeded()), 2*len(trace.Pods)+1000)
	placed := map[int]bool{}
	for _, p := range made {
		placed[p.Pod] = true
	}
	t.Logf("%d stacks made the same %d placements: %d of %d pods on %d nodes", len(stacks), len(made), len(placed), len(trace.Pods), len(trace.Nodes))
	if os.Getenv("BENCH_TRACE") == "" && len(placed) != len(trace.Pods) {
		t.Error("the generated trace has pods that were never placed")
	}
}

func exceeds(used, limit Size) bool {
	return used.CPUMilli > limit.CPUMilli || used.MemoryMiB > limit.MemoryMiB || used.GPUMilli > limit.GPUMilli
}

// Equal placements could be equally wrong, so this recounts from the specs.
func TestPlacementsKeepTheRules(t *testing.T) {
	for name, scenario := range smallScenarios() {
		place(t, incremental, scenario, 2000, func(s *Scheduler, made Placement) {
			spec, node := scenario.Pods[made.Pod], scenario.Nodes[made.Node]
			var onNode, ofUser Size
			repelled := false
			for i := range s.pods {
				other := &s.pods[i]
				if other.host == nil {
					continue
				}
				if int(other.host.index) == made.Node {
					onNode.add(1, other.spec.Size)
				}
				if other.spec.App%scenario.Users == spec.App%scenario.Users {
					ofUser.add(1, other.spec.Size)
				}
				repelled = repelled || i != made.Pod && int(other.host.index)/rackSize == made.Node/rackSize &&
					other.spec.Terms == nodes.RequiredAntiAffinity && other.spec.Service == spec.Service
			}
			for rule, broken := range map[string]bool{
				"capacity":      exceeds(onNode, node.Size),
				"quota":         scenario.Quota != Size{} && exceeds(ofUser, scenario.Quota),
				"anti-affinity": repelled,
				"GPU model":     spec.Models != nil && !slices.Contains(spec.Models, node.Model),
				"presence":      s.away != nil && s.away.spec.Name == node.Name,
			} {
				if broken {
					t.Fatalf("%s: %v breaks the rule of %s", name, made, rule)
				}
			}
		})
	}
}

func TestCycleFollowsPriorityShareAndSpread(t *testing.T) {
	small, whole := Size{1000, 1, 0}, Size{4000, 4, 0}
	scenario := Scenario{Nodes: []NodeSpec{{Name: "a", Size: whole}, {Name: "b", Size: whole}}, Queues: 1, Apps: 2, Users: 1, Backlog: 9, Wave: 1}
	for i, p := range []PodSpec{{Size: Size{5000, 1, 0}}, {Size: small}, {Size: small}, {Size: small, App: 1}, {Size: small, App: 1, Priority: 1}} {
		p.Name, p.Stay = fmt.Sprint(i), 50
		scenario.Pods = append(scenario.Pods, p)
	}
	want := []Placement{{4, 0}, {1, 1}, {2, 0}, {3, 1}}
	if got := place(t, baseline, scenario, 9); !slices.Equal(got, want) {
		t.Errorf("placed %v, want %v", got, want)
	}
}

func TestSteadyScenariosHoldTheirLoad(t *testing.T) {
	for _, tc := range []struct {
		scenario Scenario
		running  int
	}{{TwoApps(500, 2000, seeded()), 1000}, {ManyApps(200, 2000, seeded()), 1000}, {UserQuota(200, 2000, seeded()), 200}} {
		place(t, incremental, tc.scenario, 10_000, func(s *Scheduler, _ Placement) {
			if off := s.running - tc.running; max(off, -off) > tc.running/5 {
				t.Fatalf("%d pods run after %d placements, want about %d", s.running, s.placements, tc.running)
			}
		})
	}
}

func TestNewRefusesAStackThatCannotRun(t *testing.T) {
	trace := smallScenarios()["trace"]
	for want, stack := range map[string]Stack{
		`no variant "heap"`: {"heap", "map", "copy", "uncached"},
		"the fixed table":   {"btree", "fixed", "copy", "uncached"},
	} {
		if _, err := New(stack, trace); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("New(%v) = %v, want an error with %q", stack, err, want)
		}
	}
}
