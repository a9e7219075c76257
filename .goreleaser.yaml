# `make release` runs this, once it has made the man pages and the completions.
# It gives the version and the commit, which GoReleaser would not find in a clone without a remote.
version: 2
project_name: tracecomp
dist: build/release
builds:
  - main: ./cmd/tracecomp
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -X main.release={{.Version}} -X main.commit={{.Env.COMMIT}}"]
snapshot:
  version_template: "{{.Env.VERSION}}"
archives:
  - wrap_in_directory: true
    files:
      - LICENSE
      - "*.md"
      - docs
      - {src: build/extras/man/*, dst: man, strip_parent: true}
      - {src: build/extras/completions/*, dst: completions, strip_parent: true}
nfpms:
  - formats: [deb, rpm]
    file_name_template: "{{.ConventionalFileName}}"
    maintainer: The tracecomp project
    license: Apache-2.0
    section: science
    description: |-
      record, outline, profile, check and compress the traces of MPI runs
      Recording a program needs the mpicc of its MPI. Reading a trace needs nothing.
    contents:
      - {src: build/extras/man/*, dst: /usr/share/man/man1/}
      - {src: build/extras/completions/tracecomp.bash, dst: /usr/share/bash-completion/completions/tracecomp}
      - {src: build/extras/completions/tracecomp.fish, dst: /usr/share/fish/vendor_completions.d/tracecomp.fish}
      - {src: build/extras/completions/tracecomp.zsh, dst: /usr/share/zsh/vendor-completions/_tracecomp, packager: deb}
      - {src: build/extras/completions/tracecomp.zsh, dst: /usr/share/zsh/site-functions/_tracecomp, packager: rpm}
      - {src: LICENSE, dst: /usr/share/doc/tracecomp/copyright}
      - {src: "*.md", dst: /usr/share/doc/tracecomp/}
      - {src: docs, dst: /usr/share/doc/tracecomp/docs, type: tree}
checksum:
  name_template: checksums.txt
