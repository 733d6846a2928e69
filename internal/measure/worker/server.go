package worker

import (
	"cmp"
	"context"
	"time"

	"github.com/benchrun/benchrun/internal/record"
)

// server is a worker whose process walks the benchmarks in go test's order, and stays at a leaf for as long as it is called.
type server struct {
	runner *Runner
	spec   Spec

	process *process
	walk    walk
	// at is the benchmark at which the process waits for an answer, or zero while it runs.
	at Benchmark
	// last and company are those of the latest call.
	last    *Leaf
	company Company
	// escort is the benchmark that the process is running as company. If one fails, the process is spoilt: its end is no news.
	escort Benchmark
	spoilt bool
}

func (s *server) Call(ctx context.Context, leaf *Leaf, r Request) (Result, error) {
	if leaf.Command != nil {
		return leaf.Command.call(ctx, s.runner, leaf.Name, r)
	}
	if leaf.First.Window == nil {
		return s.runner.callPlain(ctx, s.spec, leaf, r.N)
	}
	s.last, s.company = leaf, r.Company
	result, err := s.call(ctx, leaf, r)
	if err != nil && s.process != nil {
		// Its parents have failed with it.
		s.process.end(ctx)
		s.process = nil
	}
	return result, cmp.Or(interrupted(ctx), err)
}

func (s *server) call(ctx context.Context, leaf *Leaf, r Request) (Result, error) {
	// A process that has served before may be past the leaf.
	for fresh := false; s.process == nil || !s.seek(ctx, leaf); fresh = true {
		if fresh && (!s.spoilt || ctx.Err() != nil) {
			return Result{}, s.process.death(leaf.Name)
		}
		if err := s.start(); err != nil {
			return Result{}, err
		}
	}
	p, began := s.process, time.Now()
	p.takeOutput()
	p.say(callOf(leaf, r))
	for earlier := []Result(nil); ; {
		switch m := p.next(ctx); {
		case m == nil:
			return Result{}, p.death(leaf.Name)
		case m[""] == "ready":
			waiting := time.Now()
			r.Meet()
			began = began.Add(time.Since(waiting))
			p.say(message{"": "go"})
		case m[""] == "at":
			p.say(message{"": "next"})
		case m[""] == "turn":
			earlier = append(earlier, m.result(0))
		case m.state() != "":
			return Result{}, p.failure(m.state())
		case m["state"] == "leaf":
			last := m.result(time.Since(began))
			last.Earlier = earlier
			return last, nil
		}
	}
}

func (s *server) start() (err error) {
	mode, flags := "", []string{"-test.bench=" + s.runner.Bench}
	if s.spec.Heap {
		mode = "heap"
	}
	if s.runner.Skip != "" {
		flags = append(flags, "-test.skip="+s.runner.Skip)
	}
	s.walk, s.at, s.escort, s.spoilt = walk{}, Benchmark{}, Benchmark{}, false
	s.process, err = s.runner.start(s.spec, mode, nil, flags...)
	return err
}

// seek leads the process to a leaf, and reports false if it ends first. With no leaf it leads it through the rest of the latest one's siblings.
func (s *server) seek(ctx context.Context, leaf *Leaf) bool {
	p := s.process
	if leaf != nil && s.at == leaf.Benchmark {
		return true
	} else if s.at != (Benchmark{}) {
		p.say(message{"": "next"})
	}
	s.at = Benchmark{}
	for m := p.next(ctx); m != nil; m = p.next(ctx) {
		b, n := s.walk.meet(m), 0
		if m.state() == record.Failed {
			s.shun()
		}
		switch s.escort = (Benchmark{}); {
		case m[""] == "result" && m["state"] != "leaf":
			continue // the process goes on by itself
		case m[""] == "result":
		case leaf == nil && b.top() != s.last.top():
			return false
		case leaf != nil && b == leaf.Benchmark:
			s.at = b
			return true
		case leaf != nil && leaf.isBelow(b):
			n = 1
		default:
			if n = s.spec.Catalog.escort(b, s.last, s.company, s.spec.Peers); n > 0 {
				s.escort = b
			}
		}
		if n == 0 {
			p.say(message{"": "next"})
		} else {
			p.say(callOf(s.spec.Catalog.leaves[b], Request{N: n}))
		}
	}
	s.shun()
	return false
}

// shun blames the escort that is running, if one is. It has an experiment of its own to say so.
func (s *server) shun() {
	if s.escort != (Benchmark{}) {
		s.spec.Catalog.shunned.Store(s.escort, true)
		s.spoilt = true
	}
}

func (s *server) Close(ctx context.Context) error {
	p := s.process
	if p == nil {
		return nil
	}
	if s.company > QuickSiblings {
		// Their parent may check that all of them ran.
		s.seek(ctx, nil)
	}
	p.end(ctx)
	if s.process = nil; p.exit != nil && !s.spoilt {
		return cmp.Or[error](interrupted(ctx), p.death(""))
	}
	return nil
}
