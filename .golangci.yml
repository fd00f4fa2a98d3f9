version: "2"
linters:
  enable: [bodyclose, errorlint, misspell, nilerr, nolintlint, predeclared, revive, unconvert, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
