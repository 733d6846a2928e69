package main

import (
	"os"
	"strings"
	"testing"

	"github.com/benchrun/benchrun/internal/compare"
	"github.com/benchrun/benchrun/internal/metric"
)

// briefly ends a command's sampling soon, since it has no -benchtime.
var briefly = []string{"exec", "-format=json", "-threshold=100%"}

func TestExecRanksCommands(t *testing.T) {
	t.Parallel()
	p := newModule(t, "")
	const hungry = `sh -c 'dd if=/dev/zero of=/dev/null bs=40M count=1; sleep 0.15'`
	r := p.benchrun(append(briefly, "-name=idle", "-name=hungry", "true", hungry, `test '$(touch x); *' = "\$(touch x); *"`)...).wantExit(exitDone)
	if slow := r.rows("command", metric.Time)[0]; slow.Base != "idle" || slow.Head != "hungry" || slow.Verdict != compare.Worse || *slow.HeadValue < 150e6 {
		t.Errorf("got %s", r)
	}
	if peak := r.rows("command", metric.Peak)[0]; peak.Verdict != compare.Worse || *peak.BaseValue > 8<<20 || *peak.HeadValue < 40<<20 {
		t.Errorf("peak memory goes from %v to %v, want from little to a child's 40 MiB", *peak.BaseValue, *peak.HeadValue)
	}
	if len(r.rows("command", metric.CPUTime)) != 2 {
		t.Errorf("want CPU times: %s", r)
	}
	if _, err := os.Stat(p.path("x")); err == nil {
		t.Error("an argument was run")
	}
}

func TestAFailingCommandLeavesNothingRunning(t *testing.T) {
	t.Parallel()
	p := newModule(t, "").with("DB_PASSWORD=correct-horse")
	const hangs = `setsid sh -c 'echo $$ >daemon; exec sleep 600' & sleep 600 & echo $! >child; echo waiting; wait`
	r := p.benchrun(append(briefly, "-shell", "-timeout=2s", "echo no $DB_PASSWORD; exit 3", hangs)...).wantExit(exitError)
	r.wantText("no [redacted]", "exit status 3", `waiting\ntimed out after 2s`)
	for _, file := range []string{"daemon", "child"} {
		if _, err := os.Stat("/proc/" + strings.TrimSpace(p.read(file))); err == nil {
			t.Errorf("the %s is still there", file)
		}
	}
	p.benchrun("exec").wantExit(exitError).wantText("exec takes commands")
}

// loaded is a server, and a client that prints its 99th percentile as a benchmark line.
const loaded = `
-- .benchrun.toml --
[better]
"p99-ns" = "lower"

[[command]]
name = "server"
build = ["go", "build", "-o", "bin/", "./..."]
run = ["sh", "-c", "bin/server | bin/load"]
-- server/main.go --
package main

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"os"
	"sync/atomic"
	"time"
)

const pause, cache = 2 * time.Millisecond, 1

var requests atomic.Int32

func main() {
	cached := bytes.Repeat([]byte{1}, cache)
	listener, _ := net.Listen("tcp", "127.0.0.1:0")
	fmt.Println(listener.Addr())
	http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/stop" {
			os.Exit(0)
		} else if requests.Add(1)%40 == 0 {
			time.Sleep(pause)
		}
		w.Write(cached[:1])
	}))
}
-- load/main.go --
package main

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"
)

func main() {
	var address string
	fmt.Scanln(&address)
	took := make([]time.Duration, 100)
	for i := range took {
		began := time.Now()
		response, err := http.Get("http://" + address)
		if err != nil {
			panic(err)
		}
		io.ReadAll(response.Body)
		took[i] = time.Since(began)
	}
	http.Get("http://" + address + "/stop")
	slices.Sort(took)
	fmt.Printf("BenchmarkGet 100 %d p99-ns\n", took[98])
}
`

func TestAServerIsGatedOnItsTailAndItsMemory(t *testing.T) {
	t.Parallel()
	p := newRepo(t, loaded)
	p.replace("server/main.go", "2 * time.Millisecond, 1", "120 * time.Millisecond, 64 << 20")
	r := p.quick("gate").wantExit(exitGateFailed)
	r.wantVerdict("Get", "p99-ns", compare.Worse)
	if peak := r.wantVerdict("Get", metric.Peak, compare.Worse); *peak.HeadValue-*peak.BaseValue < 50<<20 {
		t.Errorf("peak memory goes from %v to %v", *peak.BaseValue, *peak.HeadValue)
	}
	if status := p.git("status", "--porcelain"); status != "M server/main.go" {
		t.Errorf("the checkout was altered: %s", status)
	}
}

const scripted = `
-- .benchrun.toml --
[[command]]
name = "two rows"
run = ["sh", "report.sh"]
-- report.sh --
echo "BenchmarkSteady 1 7 ns/op"
echo "BenchmarkMoves 1 10 ns/op"
`

func TestCommandsNeedNoGoModule(t *testing.T) {
	t.Parallel()
	p := newRepo(t, scripted)
	p.git("rm", "go.mod")
	first := p.commit("no Go")
	p.quick("gate", "-base=HEAD").wantExit(exitDone).wantVerdict("two rows", metric.Time, compare.Same)
	p.commit("nothing")
	p.replace("report.sh", " 10 ", " 40 ")
	culprit := p.commit("slower")
	p.commit("nothing again")
	if r := p.quick("bisect", "-base", first).wantExit(exitDone); r.Culprit != culprit {
		t.Errorf("got %s", r)
	}
	if rows := p.quick("history", "-base", first).wantExit(exitDone).rows("Moves", metric.Time); len(rows) != 3 || rows[0].Verdict != compare.Same || rows[2].Verdict != compare.Worse {
		t.Errorf("got %+v", rows)
	}
	p.replace(".benchrun.toml", `"two rows"`+"\nrun = [\"sh\", \"report.sh\"]", `"other"`+"\nrun = [\"echo\", \"BenchmarkOther 1 1 ns/op\"]")
	p.quick("gate", "-base", first, "-format=text").wantExit(exitDone).wantText("Moves is worse", "Base's policy would block this")
}
