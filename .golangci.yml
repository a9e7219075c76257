version: "2"
run:
  tests: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    # The import table of docs/architecture.md. Each rule lists what of this module a folder may import.
    depguard:
      rules:
        nobody-imports-the-program-or-test-helpers:
          files: ["$all", "!$test", "!${base-path}/cmd/**", "!${base-path}/bench/**", "!${base-path}/internal/testkit/**"]
          list-mode: lax
          deny:
            - pkg: github.com/tracecomp/tracecomp/cmd
            - pkg: github.com/tracecomp/tracecomp/internal/testkit
        trace:
          files: ["${base-path}/trace/**", "!$test"]
          list-mode: lax
          deny: &module
            - pkg: github.com/tracecomp/tracecomp/
              desc: the import table in docs/architecture.md does not allow it
          allow:
            - github.com/tracecomp/tracecomp/internal/
        internal:
          files: ["${base-path}/internal/**", "!${base-path}/internal/testkit/**", "!${base-path}/internal/collective/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/tracecomp/tracecomp/internal/
            - github.com/tracecomp/tracecomp/trace
        archive:
          files: ["${base-path}/archive/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/tracecomp/tracecomp/internal/
            - github.com/tracecomp/tracecomp/trace
        mpi:
          files: ["${base-path}/mpi/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/tracecomp/tracecomp/internal/
            - github.com/tracecomp/tracecomp/trace
            - github.com/tracecomp/tracecomp/mpi/
        ingest:
          files: ["${base-path}/ingest/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/tracecomp/tracecomp/internal/
            - github.com/tracecomp/tracecomp/trace
            - github.com/tracecomp/tracecomp/ingest/
        graph:
          files: ["${base-path}/graph/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/tracecomp/tracecomp/internal/
            - github.com/tracecomp/tracecomp/trace
        compress:
          files: ["${base-path}/compress/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/tracecomp/tracecomp/internal/
            - github.com/tracecomp/tracecomp/trace
            - github.com/tracecomp/tracecomp/graph
        analyze:
          files: ["${base-path}/analyze/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/tracecomp/tracecomp/internal/
            - github.com/tracecomp/tracecomp/trace
            - github.com/tracecomp/tracecomp/graph
            - github.com/tracecomp/tracecomp/compress
            - github.com/tracecomp/tracecomp/mpi
            - github.com/tracecomp/tracecomp/analyze/
        export:
          files: ["${base-path}/export/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/tracecomp/tracecomp/internal/
            - github.com/tracecomp/tracecomp/trace
            - github.com/tracecomp/tracecomp/graph
            - github.com/tracecomp/tracecomp/compress
            - github.com/tracecomp/tracecomp/mpi
            - github.com/tracecomp/tracecomp/analyze
            - github.com/tracecomp/tracecomp/export
    misspell:
      ignore-rules: [cancelled]
    revive:
      rules:
        - name: context-as-argument
        - name: error-return
        - name: error-strings
        - name: exported
        - name: package-comments
        - name: redefines-builtin-id
        - name: unreachable-code
        - name: unused-parameter
        - name: var-naming
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
