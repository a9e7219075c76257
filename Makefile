GO        ?= go
LINT      ?= golangci-lint
FUZZTIME  ?= 30s
TIMEOUT   ?= 30m
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
APIDIFF   := golang.org/x/exp/cmd/apidiff@v0.0.0-20261121134650-e1094eeca1b5
MODULE    := github.com/tracecomp/tracecomp
# The release that the API must stay compatible with: the latest tag, or else the last commit.
BASE      ?= $(shell git describe --tags --abbrev=0 2>/dev/null || echo HEAD)

.PHONY: build test test-race test-mpi lint bench fuzz hybrid apidiff release clean

build:
	CGO_ENABLED=0 $(GO) build -o build/tracecomp ./cmd/tracecomp

test:
	$(GO) test -timeout $(TIMEOUT) ./...

# Needs a C compiler.
test-race:
	$(GO) test -timeout $(TIMEOUT) -race -short ./...

# Needs an MPI. These are the packages whose work the tag changes.
test-mpi:
	$(GO) test -timeout $(TIMEOUT) -tags $(MPI_TAGS) ./mpi ./cmd/...

lint:
	CGO_ENABLED=0 $(GO) vet ./...
	$(GO) vet -tags mpi ./...
	$(LINT) run ./...
	$(LINT) run --build-tags mpi ./...

# `make bench SECTIONS="compress diff"` runs some of them.
bench: build
	$(GO) run ./bench $(SECTIONS)

fuzz:
	@set -e; for package in $$($(GO) list ./...); do \
	  for target in $$($(GO) test -list '^Fuzz' $$package | grep '^Fuzz'); do \
	    $(GO) test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $$package; \
	  done; \
	done

# For another MPI: CC=mpicc.mpich make hybrid MPI_TAGS=mpi,mpi_custom
MPI_TAGS ?= mpi
hybrid:
	$(GO) build -tags $(MPI_TAGS) -buildmode=c-shared -o build/libtracecomp-hybrid.so ./cmd/libhybrid

apidiff:
	rm -rf build/api && mkdir -p build/api/_base
	GOBIN=$(CURDIR)/build/api $(GO) install $(APIDIFF)
	git archive $(BASE) | tar -x -C build/api/_base
	cd build/api/_base && ../apidiff -m -w ../base.api $(MODULE)
	build/api/apidiff -m -incompatible build/api/base.api $(MODULE) > build/api/breaks
	@cat build/api/breaks; test ! -s build/api/breaks

release:
	@set -e; for platform in $(PLATFORMS); do \
	  echo build/release/tracecomp-$${platform%/*}-$${platform#*/}; \
	  CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/} $(GO) build -trimpath -ldflags=-s \
	    -o build/release/tracecomp-$${platform%/*}-$${platform#*/} ./cmd/tracecomp; \
	done

clean:
	rm -rf build
