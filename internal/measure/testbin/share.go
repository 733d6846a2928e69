package testbin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/benchrun/benchrun/internal/gobuild/hook"
)

// ErrNotTogether says that the sides did not all reach their timed windows,
// as when one holds something that another needs.
var ErrNotTogether = errors.New("the sides could not start together")

// CanShare reports whether this system can run sides on one core.
func CanShare() bool { return len(allowedCores()) > 0 }

// RunShared runs the specs at once on one core. When all have done their
// set-up, their timed windows open together, in the order given.
func (r *Runner) RunShared(ctx context.Context, specs []Spec) ([]Result, error) {
	core, lock, err := claimCore(ctx)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	return r.withLanes(ctx, specs, func(specs []Spec) ([]Result, error) { return r.share(ctx, core, specs) })
}

func (r *Runner) share(ctx context.Context, core int, specs []Spec) (_ []Result, err error) {
	group, stop := context.WithCancel(ctx)
	var processes []*process
	defer func() {
		stop()
		for _, p := range processes {
			if !p.spec.serves() {
				<-p.done
			}
		}
	}()
	for _, spec := range specs {
		spec.Hook.Mode, spec.Hook.Core = hook.Share, core
		p, err := r.launch(group, spec)
		if err != nil {
			return nil, err
		}
		processes = append(processes, p)
	}
	if err := awaitReady(ctx, processes); err != nil {
		return nil, err
	}
	for _, p := range processes {
		_, _ = p.input.Write([]byte{1}) // if it has died, its result says so
	}
	results := make([]Result, len(specs))
	for i, p := range processes {
		if results[i], err = p.result(ctx); err != nil {
			return nil, err
		}
	}
	return results, nil
}

func awaitReady(ctx context.Context, processes []*process) error {
	anyEnded := make(chan struct{}, len(processes))
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for _, p := range processes {
		go func() {
			select {
			case <-p.done:
			case <-ctx.Done():
			}
			anyEnded <- struct{}{}
		}()
	}
	for _, p := range processes {
		select {
		case <-p.out.ready:
		case <-anyEnded:
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return ErrNotTogether
		}
	}
	return nil
}

// claimCore waits for a core that no other benchrun, of any user, has pinned.
func claimCore(ctx context.Context) (int, *flock.Flock, error) {
	for {
		for _, core := range allowedCores() {
			// Not TMPDIR, which two runs need not agree on.
			path := filepath.Join("/tmp", fmt.Sprintf("benchrun-core-%d.lock", core))
			lock := flock.New(path, flock.SetPermissions(0o644))
			if _, err := os.Lstat(path); err == nil {
				// The kernel may refuse O_CREAT on another user's file in /tmp.
				lock = flock.New(path, flock.SetFlag(os.O_RDONLY))
			}
			// Where no lock can be had, sharing a core with another run costs only time.
			if ok, err := lock.TryLock(); ok || err != nil {
				return core, lock, nil //nolint:nilerr // see above
			}
		}
		select {
		case <-ctx.Done():
			return 0, nil, context.Cause(ctx)
		case <-time.After(2 * time.Millisecond):
		}
	}
}
