// Package special has benchmarks that work on several goroutines, and so take turns.
package special

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/benchrun/benchrun/tools/accuracy/workloads/serial"
)

func BenchmarkParallel(b *testing.B) {
	b.RunParallel(func(pb *testing.PB) {
		piece := serial.Modular()
		for pb.Next() {
			serial.Operation(piece)
		}
	})
}

func BenchmarkChannel(b *testing.B) {
	requests, replies := make(chan int), make(chan int)
	defer close(requests)
	go func() {
		for n := range requests {
			replies <- n + 1
		}
	}()
	for b.Loop() {
		serial.Operation(func() int {
			requests <- 1
			return <-replies
		})
	}
}

func BenchmarkHTTP(b *testing.B) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) }))
	defer server.Close()
	request, err := http.NewRequestWithContext(b.Context(), http.MethodGet, server.URL, http.NoBody)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		serial.Operation(func() int {
			response, err := server.Client().Do(request)
			if err != nil || response.Body.Close() != nil {
				b.Fatal("the request failed: ", err)
			}
			return response.StatusCode
		})
	}
}
