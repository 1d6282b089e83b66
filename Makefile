# build, demo and test need only Go. e2e, e2e-full, cluster and conformance run
# a real control plane: see docs/testing.md.

GO ?= go
GOLANGCI_LINT ?= golangci-lint

# Without absolute paths in it, Go's build cache serves every clone.
export GOFLAGS := $(shell $(GO) env GOFLAGS) -trimpath

# As for the archives, so that they share the cache too. Only the race detector needs cgo.
export CGO_ENABLED := 0

# make lint runs every check of go vet, so go test need not run some of them again.
GO_TEST = $(GO) test -vet=off

# The release of Kubernetes to test against. KUBE_BIN, if set, names a folder
# that already holds its binaries; otherwise they come from conda-forge.
export KUBE_VERSION ?= 1.34.3

.PHONY: build dist demo test race race-full lint kubernetes e2e e2e-full conformance karpenter durations fixtures bench cluster cluster-stop

build:
	$(GO) build -o bin/foredrain .

# PLATFORMS narrows it: make dist PLATFORMS=linux/amd64
dist:
	rm -rf dist
	$(GO) run ./internal/tools/dist $(PLATFORMS)

demo: build
	bin/foredrain demo

test:
	$(GO_TEST) ./...

# These are the packages whose tests run several goroutines: sources, surveys and the board.
RACE = CGO_ENABLED=1 $(GO_TEST) -race -short ./internal/cluster ./kube/... ./sched ./ui ./ui/internal/app/...
# These tests of the board mostly draw, which is slow under the race detector. make test runs them without it.
DRAWING = TestFrames|TestEveryPane|TestTheHintLine|TestNoTickShows|TestFilter$$|TestAKeyWaitsFor
# These simulate hundreds of random plans, each on one goroutine.
RANDOM_PLANS = TestEveryPlacement|TestEveryDisplacedPod|TestForbiddingAKind|TestASafeDrain|TestTheOrderOfObjects
race:
	$(RACE) -skip '$(DRAWING)|$(RANDOM_PLANS)'

race-full:
	$(RACE) -timeout 30m

# The linters include gofmt and go vet.
lint:
	$(GOLANGCI_LINT) run

# Installs the control plane's programs, which otherwise happens on first use.
kubernetes:
	@$(GO) run ./internal/testing/controlplane/cmd/cluster install

# RUN narrows it: make e2e RUN=Previews
# PLANES is how many tests run at once, each on a control plane of its own. They
# spend much of their time waiting, so it is more than the number of cores.
PLANES ?= 5
E2E = $(GO_TEST) -tags e2e -count=1 -parallel $(PLANES) -timeout 30m -run '$(RUN)' ./internal/testing/e2e
e2e:
	$(E2E) $(E2E_FLAGS)

# Adds the tests that are too slow for every commit.
e2e-full:
	$(E2E) -slow -labs.thorough

# Records the demo again, on a release that has to be built. RUN narrows it: make fixtures RUN=flagship
fixtures: KUBE_VERSION = 1.37.2
fixtures:
	$(GO) run ./internal/tools/fixtures $(RUN)

# Real runs are kept in bin/conformance, so a second run only compares again.
SEEDS ?= probes,1-300
conformance:
	$(GO) run ./internal/testing/conformance/cmd/conformance -seeds $(SEEDS) $(CONFORMANCE_FLAGS)

# The same with the real Karpenter, which it builds. RUN narrows it: make karpenter RUN='-plans 5 -consolidations 0'
karpenter:
	$(GO) run ./internal/testing/conformance/cmd/karpenter $(RUN)

# Times plans with slow pods on a real control plane, against their previews. Use an idle machine.
durations:
	$(GO) run ./internal/testing/conformance/cmd/durations $(RUN)

# See docs/performance.md. RUN narrows it: make bench RUN='-nodes 200 list board'
bench: build
	$(GO) run ./internal/testing/bench $(RUN)

cluster:
	$(GO) build -o bin/cluster ./internal/testing/controlplane/cmd/cluster
	@bin/cluster up

cluster-stop:
	@$(GO) run ./internal/testing/controlplane/cmd/cluster down

.PHONY: frames screenshot

# Writes the board's golden frames again. Read the diff.
frames:
	$(GO_TEST) ./ui/internal/app -run TestFrames -update

# Takes the README's picture of the real program. It needs tmux.
screenshot: build
	internal/tools/screenshot/take.sh bin/foredrain > bin/board.ansi
	$(GO) run ./internal/tools/screenshot < bin/board.ansi > docs/board.svg
