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
      rules:
        runner:
          files: ["**/cmd/**", "${base-path}/internal/**", "!$test"]
          deny:
            - pkg: github.com/benchrun/benchrun/impls
              desc: the runner builds the suite as it would anyone's module
        judging:
          files: ["**/internal/record/**", "**/internal/compare/**", "**/internal/hotspot/**", "**/internal/report/**", "!$test"]
          deny:
            - pkg: github.com/benchrun/benchrun/internal/source
              desc: &record verdicts and reports come from the record alone
            - pkg: github.com/benchrun/benchrun/internal/gobuild
              desc: *record
            - pkg: github.com/benchrun/benchrun/internal/plan
              desc: *record
            - pkg: github.com/benchrun/benchrun/internal/measure
              desc: *record
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
