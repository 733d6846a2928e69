package cycle

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ReadTrace reads a trace in the CSV format of Alibaba's openb
// (cluster-trace-gpu-v2023). The path is a folder with a node list and a pod
// list, or one pod list in such a folder.
func ReadTrace(path string) (t Trace, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return Trace{}, fmt.Errorf("%w: name a folder that holds an openb trace", err)
	}
	folder, podList := filepath.Dir(path), path
	if info.IsDir() {
		folder = path
		if podList, err = findList(folder, "pod_list", "openb_pod_list_default.csv"); err != nil {
			return Trace{}, err
		}
	}
	nodeList, err := findList(folder, "node_list", "openb_node_list_all_node.csv")
	if err != nil {
		return Trace{}, err
	}
	if t.Nodes, err = readFile(nodeList, readNodes); err != nil {
		return Trace{}, err
	}
	t.Pods, err = readFile(podList, readPods)
	return t, err
}

// findList returns the file with the usual name, or else the only one of its kind.
func findList(folder, kind, usual string) (string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return "", err
	}
	var found []string
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		if name == usual {
			return filepath.Join(folder, entry.Name()), nil
		}
		if strings.Contains(name, kind) && strings.HasSuffix(name, ".csv") && !strings.HasPrefix(name, ".") {
			found = append(found, entry.Name())
		}
	}
	if len(found) != 1 {
		return "", fmt.Errorf("%s has %d files named *%s*.csv %v: keep one there, or call one %s", folder, len(found), kind, found, usual)
	}
	return filepath.Join(folder, found[0]), nil
}

func readFile[T any](path string, read func(io.Reader) ([]T, error)) ([]T, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	rows, err := read(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return rows, nil
}

// Limits on a cell, far above any real machine, that keep totals from overflowing.
const (
	mostAmount = 1_000_000_000
	mostGPUs   = 10_000
	latestTime = 1 << 53
)

func readNodes(r io.Reader) ([]NodeSpec, error) {
	return readSheet(r, []string{"sn", "cpu_milli", "memory_mib", "gpu"}, func(row *row) NodeSpec {
		return NodeSpec{
			Name:  row.text("sn"),
			Size:  Size{row.number("cpu_milli", mostAmount), row.number("memory_mib", mostAmount), 1000 * row.number("gpu", mostGPUs)},
			Model: row.text("model"),
		}
	})
}

// priorities stand in for the priority that a trace lacks.
var priorities = map[string]int32{"": 0, "be": 0, "burstable": 1, "ls": 2, "guaranteed": 3}

// readPods needs only the first five columns, which are all that some lists have.
func readPods(r io.Reader) ([]TracePod, error) {
	return readSheet(r, []string{"name", "cpu_milli", "memory_mib", "num_gpu", "gpu_milli"}, func(row *row) TracePod {
		p := TracePod{
			Name: row.text("name"),
			Size: Size{
				row.number("cpu_milli", mostAmount), row.number("memory_mib", mostAmount),
				row.number("num_gpu", mostGPUs) * row.number("gpu_milli", 1000),
			},
			Deleted: latestTime, // still running when the trace ends
		}
		for model := range strings.SplitSeq(row.text("gpu_spec"), "|") {
			if model = strings.TrimSpace(model); model != "" && !slices.Contains(p.Models, model) {
				p.Models = append(p.Models, model)
			}
		}
		var known bool
		if p.Priority, known = priorities[strings.ToLower(row.text("qos"))]; !known {
			row.reject("qos", "BE, Burstable, LS or Guaranteed")
		}
		if row.has("creation_time") {
			p.Created = row.number("creation_time", latestTime)
		}
		if row.text("deletion_time") != "" {
			if p.Deleted = row.number("deletion_time", latestTime); p.Deleted < p.Created {
				row.reject("deletion_time", "a time that is not before creation_time")
			}
		}
		return p
	})
}
