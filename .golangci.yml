version: "2"
run:
  timeout: 20m
linters:
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: context-as-argument
        - name: error-return
        - name: indent-error-flow
        - name: receiver-naming
        - name: redefines-builtin-id
        - name: unused-parameter
        - name: var-naming
    staticcheck:
      # The declarations of the typed kinds read as a table.
      dot-import-whitelist:
        - github.com/kubemux/terraform-provider-kubemux/internal/mapper
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
