package main

import (
	"testing"
)

const awkwardNames = `
-- names_test.go --
package m

import (
	"fmt"
	"log"
	"os"
	"testing"
)

func work(b *testing.B, id float64) {
	for range b.N {
		Spin(500)
	}
	b.ReportMetric(id, "id")
}

func BenchmarkName(b *testing.B) {
	for i, name := range []string{"a,b=(c[+|<b>", "two words", "größe", "dup", "dup", "size-1", "size-2", "size", "size/deep", "=SUM(A1)"} {
		b.Run(name, func(b *testing.B) { work(b, float64(i+1)) })
	}
}

func BenchmarkNoisy(b *testing.B) {
	fmt.Println("BenchmarkFake-2 \t 1000 \t 5.0 ns/op")
	fmt.Println("BenchmarkNoisy-2 \t 1 \t 5.0 ns/op \t 7 id")
	fmt.Println("BenchmarkNoisy/ghost")
	fmt.Println(b.Name())
	fmt.Println("--- FAIL: BenchmarkNoisy")
	log.Print("BenchmarkOther")
	b.Log("logged")
	work(b, 20)
	fmt.Print("no newline")
	fmt.Fprint(os.Stderr, "nor here")
}

func BenchmarkTwin(b *testing.B) { work(b, 30) }
-- twin_test.go --
package m_test

import (
	"testing"

	"example.com/m"
)

func BenchmarkTwin(b *testing.B) {
	for range b.N {
		m.Spin(500)
	}
	b.ReportMetric(31, "id")
}
`

func TestEachNameIsSelectedExactly(t *testing.T) {
	t.Parallel()
	eachReader(t, newModule(t, spinner+awkwardNames), func(t *testing.T, p *project, _ bool) {
		ids := map[string]float64{
			"Name/a,b=(c[+|<b>": 1, "Name/two_words": 2, "Name/größe": 3, "Name/dup": 4, "Name/dup#01": 5, "Name/size-1": 6,
			"Name/size-2": 7, "Name/size": 8, "Name/size/deep": 9, "Name/=SUM(A1)": 10, "Noisy": 20, "Twin": 30, "Twin#01": 31,
		}
		r := p.quick("run", "-cpu=2", "-out=../out").wantExit(0)
		var names []string
		for name, id := range ids {
			names = append(names, name)
			if got := r.row(name, "id").HeadValue; *got != id {
				t.Errorf("%s measured benchmark %v, want %v", name, *got, id)
			}
		}
		r.wantBenchmarks(names...)
		for format, text := range map[string]string{
			"text": "a,b=(c[+|<b>", "benchstat": "größe", "csv": `"Name/a,b=(c[+|<b>"`, "junit": "|&lt;b&gt;", "html": "|&lt;b&gt;", "markdown": `\|`,
		} {
			p.benchrun("report", "-format", format, "../out").wantExit(0).wantText(text)
		}
	})
}
