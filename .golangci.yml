version: "2"
run:
  tests: true
  timeout: 15m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
    - golines
  settings:
    golines:
      max-len: 140
      reformat-tags: false
      chain-split-dots: false
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
