package main

import (
	"context"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"
)

// startHog loads every core about half the time, in bursts of 20 to 400 ms that
// also sweep through the caches, until the function that it returns is called.
func startHog() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	burst := func() time.Duration { return 20*time.Millisecond + rand.N(380*time.Millisecond) }
	var hogs sync.WaitGroup
	for range runtime.NumCPU() {
		hogs.Go(func() {
			memory := make([]uint64, 1<<20)
			for ctx.Err() == nil {
				for end := time.Now().Add(burst()); time.Now().Before(end); {
					for i := range memory {
						memory[i] = memory[i]*2862933555777941757 + uint64(i)
					}
				}
				time.Sleep(burst())
			}
		})
	}
	return func() {
		cancel()
		hogs.Wait()
	}
}
