package blind

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/benchrun/benchrun/tools/accuracy/workloads/knob"
)

func sleepEvery(b *testing.B, every int) {
	for i := 1; b.Loop(); i++ {
		Sleep(i, every)
	}
}

func BenchmarkSleepAlways(b *testing.B) { sleepEvery(b, 1) }
func BenchmarkSleepRarely(b *testing.B) { sleepEvery(b, 100) }

func BenchmarkCompactsRarely(b *testing.B) {
	for i := 1; b.Loop(); i++ {
		Append(i)
	}
}

func BenchmarkGlobalLock(b *testing.B) {
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			Lock()
		}
	})
}

func BenchmarkTwoGoroutines(b *testing.B) {
	for b.Loop() {
		Split()
	}
}

func BenchmarkGarbage(b *testing.B) {
	live := List(500_000)
	for b.Loop() {
		Garbage()
	}
	runtime.KeepAlive(live)
}

func BenchmarkWorkingSet(b *testing.B) {
	next, at := Cycle(), uint32(0)
	for b.Loop() {
		for range 1000 {
			at = next[at]
		}
	}
}

func BenchmarkShortSections(b *testing.B) {
	for range b.N {
		b.StopTimer()
		Spin(100)
		b.StartTimer()
		Brief()
	}
}

func BenchmarkFixedPort(b *testing.B) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", knob.Port))
	if err != nil {
		b.Fatal(err)
	}
	defer listener.Close()
	for b.Loop() {
		Spin(10_000)
	}
}

func digest(b *testing.B, path string) {
	err := Store(path)
	for b.Loop() {
		err = cmp.Or(err, Digest(path))
	}
	if err != nil {
		b.Fatal(err)
	}
}

//nolint:usetesting // a name that both sides share is the point
func BenchmarkFixedTempFile(b *testing.B) { digest(b, filepath.Join(os.TempDir(), "blind-spot")) }

func BenchmarkFixedFile(b *testing.B) {
	digest(b, cmp.Or(knob.File, filepath.Join(b.TempDir(), "blind-spot")))
}
