# make bench is the main job and make test the tests. FLAGS adds benchrun flags.

BENCHRUN  := bin/benchrun
FAMILIES  := ^Benchmark(Asks|Resources|Nodes|Headroom)$$
VERSION   ?= $(shell git describe --tags --always --dirty)
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

# The row of each family whose variants are profiled.
TELLING_asks      := Asks/op=churn/n=1000
TELLING_resources := Resources/op=fit/types=8/batch=1000
TELLING_nodes     := Nodes/op=node-churn/nodes=5000/reads=1
TELLING_headroom  := Headroom/op=blocked/asks=10000/shapes=100/releases=100
TELLING_cycle     := Cycle/op=replay-generated
TELLING := ^($(TELLING_asks)|$(TELLING_resources)|$(TELLING_nodes)|$(TELLING_headroom))$$

ALL_STUDIES := asks resources nodes headroom cycle
STUDIES     := $(ALL_STUDIES)
BUDGET_asks      := 600s
BUDGET_resources := 320s
BUDGET_nodes     := 600s
BUDGET_headroom  := 100s
BUDGET_cycle     := 900s

.PHONY: bench bench-full test lint gate accuracy accuracy-quick evidence install dist $(BENCHRUN) $(ALL_STUDIES:%=study-%)
# Nothing may run beside a measurement.
.NOTPARALLEL:

# Ranks the four families on a representative set of sizes.
bench: $(BENCHRUN)
	$(BENCHRUN) run -short -bench '$(FAMILIES)' -profile '$(TELLING)' -benchtime 250ms -budget 125s $(FLAGS) ./bench

# Ranks every size, and the scheduling cycle.
bench-full: $(BENCHRUN)
	$(BENCHRUN) run -profile '$(TELLING)' $(FLAGS) ./bench

test:
	go test ./...
ifeq ($(shell go env CGO_ENABLED),1)
	go test -race ./impls/nodes ./impls/resources
	go test -race -short ./internal/measure/...
	go test -race -run TestTwoWorkers ./cmd/benchrun
endif

lint:
	golangci-lint run ./...

# Judges the working tree against its merge base.
gate: $(BENCHRUN)
	$(BENCHRUN) gate -short $(FLAGS) ./bench

# Measures benchrun itself. PARTS picks some parts; see docs/method.md.
accuracy: $(BENCHRUN)
	go run ./tools/accuracy $(PARTS)

accuracy-quick: $(BENCHRUN)
	go run ./tools/accuracy -quick

# Rewrites results/ and profiles/. No design was tuned on this seed. At the usual
# threshold, the near ties of cheap rows would take the time that the large rows need.
# STUDIES picks those to measure again; the others are published from their last runs.
evidence: export BENCH_SEED := 2027
evidence: $(STUDIES:%=study-%)
	go run ./tools/evidence $(ALL_STUDIES:%=.benchrun/evidence/%)

$(ALL_STUDIES:%=study-%): study-%: $(BENCHRUN)
	$(BENCHRUN) run -bench '(?i)^Benchmark$*$$' -profile '^$(TELLING_$*)$$' -benchtime 250ms -threshold 10% -budget $(BUDGET_$*) -out .benchrun/evidence/$* ./bench >/dev/null

$(BENCHRUN):
	go build -o $@ ./cmd/benchrun

install:
	go install -ldflags '-X main.release=$(VERSION)' ./cmd/benchrun

dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		name=benchrun_$(VERSION)_$${platform%/*}_$${platform#*/}; \
		CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/} \
			go build -trimpath -ldflags '-s -w -X main.release=$(VERSION)' -o dist/$$name/ ./cmd/benchrun; \
		cp -R README.md CHANGELOG.md docs dist/$$name/; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
