GO        ?= go
# Not ?=, because make has its own default for LINT.
LINT      := golangci-lint
FUZZTIME  ?= 30s
TIMEOUT   ?= 30m
RECORDER  := ./cmd/tracecomp/internal/record
RELEASER  ?= goreleaser
# The last release, with which the benchmarks compare.
# It is a whole commit hash, so that it needs no tag and a shallow clone can fetch it.
BASE      ?= d475ab4faaf0f0c57843da97739b9fe2b809457c

.PHONY: build test test-race test-mpi mpis pythons lint format lint-page bench fuzz hybrid base cross release clean

build:
	CGO_ENABLED=0 $(GO) build -o build/tracecomp ./cmd/tracecomp

test:
	$(GO) test -timeout $(TIMEOUT) ./...

# Needs a C compiler. With -short, the tests that start other programs are left out, and the rest take fewer inputs.
# The detector would otherwise sleep for a second at the end of each process.
test-race:
	GORACE=atexit_sleep_ms=0 $(GO) test -timeout $(TIMEOUT) -race -short ./...

# Needs an MPI. These are the tests that only a build with the tag has.
MPI_FILES = $(shell grep -rlx --include '*_test.go' '//go:build mpi' ./cmd ./internal ./mpi)
test-mpi:
	$(GO) test -timeout $(TIMEOUT) -tags $(MPI_TAGS) $(sort $(dir $(MPI_FILES))) \
	  -run '^($(shell grep -hoE '^func (Test|Fuzz)\w+' $(MPI_FILES) | cut -c6- | paste -sd'|'))$$'

# The current MPIs, for the recorder's tests. Needs micromamba.
mpis: build/mpi/openmpi5/bin/mpicc build/mpi/mpich5/bin/mpicc

build/mpi/%5/bin/mpicc:
	micromamba create -y -q -p $(CURDIR)/build/mpi/$*5 -c conda-forge '$*=5'

# One of each layout of CPython's frames that Debian's does not have, for the recorder's tests. Needs micromamba.
pythons: $(addprefix build/python/,3.9 3.10 3.12 3.13 3.14)

build/python/%:
	micromamba create -y -q --no-pyc -p $(CURDIR)/$@ -c conda-forge python=$*

# The linter includes go vet. Only internal/engine/wire has a file that the tag mpi leaves out.
lint:
	$(LINT) run --build-tags mpi ./...
	$(LINT) run ./internal/engine/wire
	clang-format --dry-run --Werror $(RECORDER)/library/*.[ch]

format:
	clang-format -i $(RECORDER)/library/*.[ch]

# Checks the types and the style of the report's scripts. Needs Node.js.
lint-page:
	cd export/internal/report && npm ci --no-audit --no-fund && npm run lint

# `make bench SECTIONS="compress diff"` runs some sections.
# `make bench SECTIONS=release ONLY=dumpi` compares only the inputs whose paths match a regular expression.
# In the sections stream and billion, ONLY chooses rows.
bench: build base
	$(GO) run ./bench -only '$(ONLY)' $(SECTIONS)

# Only this module's code is compiled for coverage, which saves compiling every library again.
TEST_FILES = $(shell $(GO) list -f '{{range .TestGoFiles}}{{$$.Dir}}/{{.}} {{end}}{{range .XTestGoFiles}}{{$$.Dir}}/{{.}} {{end}}' ./...)
fuzz:
	@set -e; mkdir -p build; for folder in $(sort $(dir $(shell grep -l '^func Fuzz' $(TEST_FILES)))); do \
	  $(GO) test -c -gcflags='./...=-d=libfuzzer' -o build/fuzz.test $$folder; \
	  for target in $$(cat $$folder/*_test.go | grep -oE '^func Fuzz\w+' | cut -c6-); do \
	    echo $$folder $$target; \
	    (cd $$folder && $(CURDIR)/build/fuzz.test -test.run '^$$' -test.fuzz "^$$target$$" -test.fuzztime $(FUZZTIME) \
	      -test.fuzzminimizetime 100x -test.fuzzcachedir $(CURDIR)/build/fuzz); \
	  done; \
	done

# For another MPI: CC=mpicc.mpich make hybrid MPI_TAGS=mpi,mpi_custom
MPI_TAGS ?= mpi
hybrid:
	$(GO) build -tags $(MPI_TAGS) -buildmode=c-shared -o build/libtracecomp-hybrid.so ./cmd/libhybrid

# The release's program.
base:
	@git cat-file -e '$(BASE)^{commit}' 2>/dev/null || git fetch --quiet --no-tags --depth=1 origin $(BASE) || \
	  { echo 'This clone lacks the release $(BASE), and could not fetch it. Try git fetch --unshallow.' >&2; exit 1; }
	rm -rf build/_base && mkdir -p build/_base
	git archive $(BASE) | tar -x -C build/_base
	cd build/_base && CGO_ENABLED=0 $(GO) build -buildvcs=false -o ../tracecomp-base ./cmd/tracecomp

# Compiles every package for arm64 on Linux and on macOS. Nothing is kept, so nothing is optimised.
cross:
	CGO_ENABLED=0 GOOS=linux GOARCH=arm64 $(GO) build -gcflags='all=-N -l -dwarf=false' ./...
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 $(GO) build -gcflags='all=-N -l -dwarf=false' ./...

# Archives, packages and checksums, in build/release. Needs GoReleaser. Nothing is published.
VERSION ?= $(shell git describe --tags --exact-match 2>/dev/null || TZ=UTC git log -1 --date=format-local:%Y%m%d%H%M%S --format=0.0.0-dev.%cd)$(shell git diff --quiet HEAD || echo +dirty)
release: build
	rm -rf build/extras && mkdir -p build/extras/man build/extras/completions
	$(GO) test ./cmd/tracecomp -run '^TestManPages$$' -count 1 -man $(CURDIR)/build/extras/man
	gzip -9n build/extras/man/*
	for shell in bash fish zsh; do build/tracecomp completion $$shell > build/extras/completions/tracecomp.$$shell || exit; done
	VERSION=$(VERSION:v%=%) COMMIT=$$(git rev-parse HEAD) $(RELEASER) release --clean --snapshot

clean:
	rm -rf build
