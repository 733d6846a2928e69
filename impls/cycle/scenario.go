package cycle

import (
	"math/rand/v2"
	"strconv"

	"github.com/benchrun/benchrun/impls/nodes"
	"github.com/benchrun/benchrun/impls/resources"
)

// A Size is what a node offers or a pod requests.
type Size struct{ CPUMilli, MemoryMiB, GPUMilli int64 }

const gpu = "gpu"

func (s *Size) add(sign int64, other Size) {
	s.CPUMilli += sign * other.CPUMilli
	s.MemoryMiB += sign * other.MemoryMiB
	s.GPUMilli += sign * other.GPUMilli
}

func (s Size) quantities() []resources.Quantity {
	q := []resources.Quantity{
		{Name: resources.Memory, Text: strconv.FormatInt(s.MemoryMiB, 10) + "Mi"},
		{Name: resources.CPU, Text: strconv.FormatInt(s.CPUMilli, 10) + "m"},
	}
	if s.GPUMilli > 0 {
		q = append(q, resources.Quantity{Name: gpu, Text: strconv.FormatInt(s.GPUMilli, 10)})
	}
	return q
}

// appendAmounts caps a total whose bytes would not fit in 63 bits.
func (s Size) appendAmounts(a []resources.Amount) []resources.Amount {
	a = append(a, resources.Amount{Name: resources.Memory, Value: min(s.MemoryMiB, 1<<42) << 20},
		resources.Amount{Name: resources.CPU, Value: s.CPUMilli})
	if s.GPUMilli > 0 {
		a = append(a, resources.Amount{Name: gpu, Value: s.GPUMilli})
	}
	return a
}

// A NodeSpec is one node. Every ten in a row share a rack.
type NodeSpec struct {
	Name string
	Size
	Model string // of its GPUs
}

// A PodSpec is one pod.
type PodSpec struct {
	Name string
	Size
	Models   []string // of GPU that it accepts; none means any
	Created  int64
	Priority int32
	App      int
	Service  int32
	Terms    nodes.Terms
	Stay     int // ticks from placement to release; a cycle is one tick
}

// A Scenario is a cluster and its work. Application i belongs to leaf queue
// i%Queues and to user i%Users.
type Scenario struct {
	Nodes               []NodeSpec
	Pods                []PodSpec // in order of arrival
	Queues, Apps, Users int
	Quota               Size // each user's; zero means none
	Running             int  // leading pods that are already placed, where they fit
	Backlog             int  // pods arrive while fewer than this are pending
	Recycle             bool // a released pod arrives again, so the work never ends
	Wave                int  // ticks between rounds of releases
}

// Workload sizes are the same whatever the cluster's, and so are the sub-lists.
const (
	affinityPods = 100 // half of them with required anti-affinity
	services     = 50
)

// addAffinity gives affinity terms to a random few of the pods.
func addAffinity(pods []PodSpec, rng *rand.Rand) {
	for i := range pods {
		pods[i].Service = rng.Int32N(services)
	}
	for n, i := range rng.Perm(len(pods))[:min(affinityPods, len(pods)/10)] {
		pods[i].Terms = []nodes.Terms{nodes.PodAffinity, nodes.RequiredAntiAffinity}[n%2]
	}
}

// steady fills in a scenario that holds a number of pods running, on average,
// and the rest pending.
func (s Scenario) steady(nodeCount int, node Size, podCount int, sizes []Size, running int, rng *rand.Rand) Scenario {
	s.Nodes, s.Pods = make([]NodeSpec, nodeCount), make([]PodSpec, podCount)
	for i := range s.Nodes {
		s.Nodes[i] = NodeSpec{Name: "node-" + strconv.Itoa(i), Size: node}
	}
	for i := range s.Pods {
		s.Pods[i] = PodSpec{
			Name: "pod-" + strconv.Itoa(i), Size: sizes[rng.IntN(len(sizes))],
			App: i % s.Apps, Stay: 1 + rng.IntN(2*running),
		}
	}
	addAffinity(s.Pods, rng)
	s.Running, s.Backlog, s.Recycle, s.Wave = running, podCount, true, 1
	return s
}

// TwoApps has the shape of YuniKorn's in-process benchmark at its midpoint:
// equal pods of two applications in two queues, half of them placed, on nodes
// that each hold one more than their even share.
func TwoApps(nodeCount, podCount int, rng *rand.Rand) Scenario {
	holds := int64(podCount/nodeCount + 1)
	return Scenario{Queues: 2, Apps: 2, Users: 1}.steady(nodeCount, Size{CPUMilli: 1000 * holds, MemoryMiB: 10 * holds},
		podCount, []Size{{CPUMilli: 1000, MemoryMiB: 10}}, podCount/2, rng)
}

var sixteenCores = Size{CPUMilli: 16_000, MemoryMiB: 16 << 10}

// ManyApps has the shape of the Kubernetes shim's benchmark at its midpoint:
// tiny pods, 125 to an application, in five queues.
func ManyApps(nodeCount, podCount int, rng *rand.Rand) Scenario {
	return Scenario{Queues: 5, Apps: max(podCount/125, 1), Users: 1}.steady(nodeCount, sixteenCores,
		podCount, []Size{{CPUMilli: 10, MemoryMiB: 1}}, podCount/2, rng)
}

// UserQuota lets each of five users run a tenth of what they ask for. Pods stay
// long enough that the quota, not the scheduler, sets the pace.
func UserQuota(nodeCount, podCount int, rng *rand.Rand) Scenario {
	sizes := []Size{{1000, 2048, 0}, {1000, 1024, 0}, {2000, 1024, 0}, {2000, 2048, 0}}
	s := Scenario{Queues: 2, Apps: 20, Users: 5}.steady(nodeCount, sixteenCores, podCount, sizes, podCount/7, rng)
	for _, p := range s.Pods {
		s.Quota.add(1, p.Size)
	}
	shares := int64(10 * s.Users)
	s.Quota = Size{CPUMilli: s.Quota.CPUMilli / shares, MemoryMiB: s.Quota.MemoryMiB / shares}
	return s
}
