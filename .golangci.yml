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
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    depguard:
      rules:
        jose:
          files:
            - $all
            - "!**/internal/jose/**"
          deny:
            - pkg: github.com/lestrrat-go/jwx
              desc: use internal/jose, which parses strictly and pins the algorithm
        offline:
          files:
            - "**/sdjwt/*.go"
            - "**/mandate/*.go"
            - "**/receipt/*.go"
            - "!$test"
          deny:
            - pkg: github.com/jackc/pgx
              desc: verification must work with no database
            - pkg: github.com/labstack/echo
              desc: verification must work with no server
            - pkg: net/http
              desc: verification must work with no network
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - comments
      - common-false-positives
      - legacy
      - std-error-handling

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
