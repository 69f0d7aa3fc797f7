version: "2"

run:
  tests: true
  build-tags: [real]

linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocognit
    - gocritic
    - lll
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    gocognit:
      min-complexity: 25
    lll:
      line-length: 120
    misspell:
      locale: UK
      # Only comments are checked: code and strings hold other people's American names.
      mode: restricted
      ignore-rules: [authorization, color, organization, quantize, unauthorized]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      # A struct tag cannot be wrapped.
      - linters: [lll]
        source: '`(yaml|json):"'

formatters:
  enable: [gci, gofumpt, golines]
  settings:
    # With no dot in it, the module's name would pass for part of the standard library.
    gci:
      sections: [standard, default, localmodule]
    gofumpt:
      module-path: sotto
    golines:
      max-len: 120
      tab-len: 1
      reformat-tags: false

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
