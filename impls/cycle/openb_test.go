package cycle

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

const (
	nodeList = "sn,cpu_milli,memory_mib,gpu,model\nplain,8000,4096,0,\nfast,64000,65536,2,X1\n"
	podList  = `name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,pod_phase,creation_time,deletion_time,scheduled_time
train,12000,2048,2,1000,X1|X2|X2,LS,Running,70,900,71
serve,500,0,1,250,,BE,Pending,5,5,
`
)

var sample = Trace{
	Nodes: []NodeSpec{{"plain", Size{8000, 4096, 0}, ""}, {"fast", Size{64000, 65536, 2000}, "X1"}},
	Pods: []TracePod{
		{"train", Size{12000, 2048, 2000}, []string{"X1", "X2"}, 2, 70, 900},
		{"serve", Size{500, 0, 250}, nil, 0, 5, 5},
	},
}

func TestPodListsAsPeopleSaveThem(t *testing.T) {
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(podList) }
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(edit(",", "\t"))
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean":            podList,
		"BOM and CRLF":     "\ufeff" + edit("\n", "\r\n"),
		"UTF-16 with tabs": wide,
		"semicolons":       edit(",", ";"),
		"title and gaps":   "Pods, by \"name\n\n" + edit("\n", "\n,,,\n\n"),
		"spaces and case":  edit("cpu_milli", "CPU Milli", ",", " , ", "LS", "ls"),
		"index column":     "," + edit("train", "0,train", "serve", "1,serve"),
		"numbers and nan":  edit("12000", `"12,000"`, "900", "900.0", "2048", "2.0480E+03", "250,,", "250,nan,"),
	} {
		got, err := readPods(strings.NewReader(text))
		if diff := cmp.Diff(sample.Pods, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestBadPodListsNameTheCause(t *testing.T) {
	for _, tc := range []struct{ old, new, want string }{
		{podList, "", "no header"},
		{strings.SplitN(podList, "\n", 2)[1], "", "no rows"},
		{"num_gpu", "gpus", "line 1: no column num_gpu"},
		{"pod_phase", "qos", `two columns are called "qos"`},
		{"12000", "12.000", `line 2: cpu_milli is "12.000"`},
		{"12000", "12,000", "line 2: 12 cells under a header of 11"},
		{"500,0", "500,-1", `line 3: memory_mib is "-1"`},
		{"500,0", "500,", `line 3: memory_mib is ""`},
		{"250", "2500", "from 0 to 1000"},
		{"serve", "train", "a name that line 2 does not have"},
		{"serve", "", `line 3: name is ""`},
		{"serve", "Total", "row of totals"},
		{"2048", "2.05E+03", `memory_mib is "2.05E+03"`},
		{"BE", "Gold", `qos is "Gold"`},
		{"900", "69", "not before creation_time"},
		{"serve", `"serve`, "line 3"},
		{",1,250,,BE,Pending,5,5,\n", ",1,25", `line 3: creation_time is ""`},
	} {
		_, err := readPods(strings.NewReader(strings.Replace(podList, tc.old, tc.new, 1)))
		if err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("with %q: got %v, want %q", tc.new, err, tc.want)
		}
	}
}

func TestReadTraceFindsItsFiles(t *testing.T) {
	folder := t.TempDir()
	write := func(name, text string) string {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(folder, name)
	}
	expect := func(path, wantError string) {
		t.Helper()
		got, err := ReadTrace(path)
		if wantError == "" && (err != nil || !cmp.Equal(got, sample)) {
			t.Errorf("got %v, %v", got, err)
		}
		if wantError != "" && (err == nil || !strings.Contains(err.Error(), wantError)) {
			t.Errorf("got %v, want %q", err, wantError)
		}
	}
	expect(filepath.Join(folder, "absent"), "name a folder")
	expect(folder, "0 files named *pod_list*.csv")
	mine := write("my_pod_list.csv", podList)
	expect(folder, "0 files named *node_list*.csv")
	write("my_node_list.csv", nodeList)
	expect(folder, "")
	other := write("other_pod_list.csv", "")
	expect(folder, "2 files named *pod_list*.csv")
	expect(mine, "")
	expect(other, "other_pod_list.csv: no header")
	write("openb_pod_list_default.csv", podList)
	expect(folder, "")
}

// FuzzTrace expects whatever is read to replay to its end, alike on two stacks.
func FuzzTrace(f *testing.F) {
	f.Add(nodeList, podList)
	f.Add("gpu;memory_mib;cpu_milli;sn\n0;0;0;a", "name,cpu_milli,memory_mib,num_gpu,gpu_milli\np,0,0,0,0\nq,1,1,1,1")
	f.Fuzz(func(t *testing.T, nodeText, podText string) {
		nodes, badNodes := readNodes(strings.NewReader(nodeText))
		pods, badPods := readPods(strings.NewReader(podText))
		if badNodes != nil || badPods != nil {
			return
		}
		limit := 2*len(pods) + 1000
		if made := expectEqualPlacements(t, []Stack{baseline, incremental}, Trace{nodes, pods}.Replay(seeded()), limit); len(made) == limit {
			t.Error("the replay does not end")
		}
	})
}
