version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - unconvert
    - unparam
    - usetesting
  settings:
    depguard:
      # Each stage may import itself and what docs/architecture.md lists, and nothing else of this module.
      rules:
        metric:
          files: ["${base-path}/internal/metric/**", "!$test"]
          list-mode: lax
          deny: &module [{pkg: github.com/benchrun/benchrun/, desc: see docs/architecture.md}]
          allow:
            - github.com/benchrun/benchrun/internal/metric
        record:
          files: ["${base-path}/internal/record/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/benchrun/benchrun/internal/record
            - github.com/benchrun/benchrun/internal/metric
            - github.com/benchrun/benchrun/internal/system/brief
        compare:
          files: ["${base-path}/internal/compare/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/benchrun/benchrun/internal/compare
            - github.com/benchrun/benchrun/internal/metric
            - github.com/benchrun/benchrun/internal/record$
            - github.com/benchrun/benchrun/internal/system/brief
        hotspot:
          files: ["${base-path}/internal/hotspot/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/benchrun/benchrun/internal/hotspot
            - github.com/benchrun/benchrun/internal/metric
            - github.com/benchrun/benchrun/internal/record$
            - github.com/benchrun/benchrun/internal/system/brief
            - github.com/benchrun/benchrun/internal/system/outline
        report:
          files: ["${base-path}/internal/report/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/benchrun/benchrun/internal/report
            - github.com/benchrun/benchrun/internal/compare
            - github.com/benchrun/benchrun/internal/metric
            - github.com/benchrun/benchrun/internal/record$
        source:
          files: ["${base-path}/internal/source/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/benchrun/benchrun/internal/source
            - github.com/benchrun/benchrun/internal/system
        gobuild:
          files: ["${base-path}/internal/gobuild/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/benchrun/benchrun/internal/gobuild
            - github.com/benchrun/benchrun/internal/record$
            - github.com/benchrun/benchrun/internal/source/callgraph
            - github.com/benchrun/benchrun/internal/system
        measure:
          files: ["${base-path}/internal/measure/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/benchrun/benchrun/internal/measure
            - github.com/benchrun/benchrun/internal/compare
            - github.com/benchrun/benchrun/internal/gobuild
            - github.com/benchrun/benchrun/internal/metric
            - github.com/benchrun/benchrun/internal/record
            - github.com/benchrun/benchrun/internal/system
        plan:
          files: ["${base-path}/internal/plan/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/benchrun/benchrun/internal/plan
            - github.com/benchrun/benchrun/internal/gobuild
            - github.com/benchrun/benchrun/internal/measure
            - github.com/benchrun/benchrun/internal/record
            - github.com/benchrun/benchrun/internal/source
            - github.com/benchrun/benchrun/internal/system
        session:
          files: ["${base-path}/internal/session/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/benchrun/benchrun/internal/session
            - github.com/benchrun/benchrun/internal/compare
            - github.com/benchrun/benchrun/internal/hotspot
            - github.com/benchrun/benchrun/internal/measure
            - github.com/benchrun/benchrun/internal/metric
            - github.com/benchrun/benchrun/internal/plan
            - github.com/benchrun/benchrun/internal/record
            - github.com/benchrun/benchrun/internal/report/progress
            - github.com/benchrun/benchrun/internal/source
            - github.com/benchrun/benchrun/internal/system
        system:
          files: ["${base-path}/internal/system/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/benchrun/benchrun/internal/system
            - github.com/benchrun/benchrun/internal/source$
        command:
          files: ["${base-path}/cmd/**", "!$test"]
          list-mode: lax
          deny: *module
          allow: [github.com/benchrun/benchrun/internal/]
        suite:
          files: ["${base-path}/impls/**", "${base-path}/bench/**"]
          list-mode: lax
          deny: *module
          allow: [github.com/benchrun/benchrun/impls, github.com/benchrun/benchrun/family]
        family:
          files: ["${base-path}/family/**", "!$test"]
          list-mode: strict
          allow: [$gostd]
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
