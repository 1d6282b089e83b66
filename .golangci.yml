version: "2"

run:
  build-tags: [e2e]
  tests: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - lll
    - makezero
    - misspell
    - nilerr
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      # The import rules of docs/architecture.md. Each rule but the first lists all that its files
      # may import from this module. An entry is a prefix, unless it ends in $. Tests are exempt.
      rules:
        product:
          list-mode: lax
          files:
            - "!$test"
            - "!${base-path}/internal/{testing,tools}/**"
            - "!${base-path}/sched/internal/enginetest/**"
            - "!${base-path}/ui/internal/app/boardtest/**"
          deny:
            - { pkg: github.com/foredrain/foredrain/internal/testing, desc: it is not part of the product }
            - { pkg: github.com/foredrain/foredrain/internal/tools, desc: it is not part of the product }
            - { pkg: github.com/foredrain/foredrain/sched/internal/enginetest, desc: it is not part of the product }
            - { pkg: github.com/foredrain/foredrain/ui/internal/app/boardtest, desc: it is not part of the product }
        leaves:
          <<: &only-allowed
            list-mode: lax
            deny: [{ pkg: github.com/foredrain/foredrain, desc: see the import rules in docs/architecture.md }]
          files:
            - "!$test"
            - "${base-path}/internal/{cluster,crash,harmless,lists,preferences,progress,text}/**"
            - "${base-path}/themes/**"
          allow:
            - github.com/foredrain/foredrain/themes/internal
        ground:
          <<: *only-allowed
          files: ["!$test", "${base-path}/internal/{describe,document,grammar,kuberc,query,tiebreak}/**"]
          allow:
            - github.com/foredrain/foredrain/internal/describe
            - github.com/foredrain/foredrain/internal/grammar
            - github.com/foredrain/foredrain/internal/cluster
            - github.com/foredrain/foredrain/internal/kuberc
            - github.com/foredrain/foredrain/internal/text
        kube:
          <<: *only-allowed
          files: ["!$test", "${base-path}/kube/**"]
          allow:
            - github.com/foredrain/foredrain/internal/cluster
            - github.com/foredrain/foredrain/internal/crash
            - github.com/foredrain/foredrain/internal/harmless
            - github.com/foredrain/foredrain/internal/kuberc
            - github.com/foredrain/foredrain/internal/progress
            - github.com/foredrain/foredrain/internal/text
            - github.com/foredrain/foredrain/kube/internal
        demo:
          <<: *only-allowed
          files: ["!$test", "${base-path}/demo/**"]
          allow:
            - github.com/foredrain/foredrain/internal/text
            - github.com/foredrain/foredrain/kube
        plan:
          <<: *only-allowed
          files: ["!$test", "${base-path}/sched/plan/**"]
          allow:
            - github.com/foredrain/foredrain/internal/cluster
            - github.com/foredrain/foredrain/internal/grammar
            - github.com/foredrain/foredrain/internal/harmless
            - github.com/foredrain/foredrain/internal/kuberc
            - github.com/foredrain/foredrain/internal/text
        report:
          <<: *only-allowed
          files: ["!$test", "${base-path}/sched/report/**"]
          allow:
            - github.com/foredrain/foredrain/internal/cluster
            - github.com/foredrain/foredrain/internal/document
            - github.com/foredrain/foredrain/internal/grammar
            - github.com/foredrain/foredrain/internal/lists
            - github.com/foredrain/foredrain/internal/text
            - github.com/foredrain/foredrain/sched/plan
        sched:
          <<: *only-allowed
          files:
            - "!$test"
            - "${base-path}/sched/*.go"
            - "${base-path}/sched/internal/**"
            - "!${base-path}/sched/internal/enginetest/**"
          allow:
            - github.com/foredrain/foredrain/internal/cluster
            - github.com/foredrain/foredrain/internal/crash
            - github.com/foredrain/foredrain/internal/progress
            - github.com/foredrain/foredrain/internal/lists
            - github.com/foredrain/foredrain/internal/text
            - github.com/foredrain/foredrain/internal/tiebreak
            - github.com/foredrain/foredrain/sched/
        # What verdict may import must not lead to the engine either.
        read-only:
          <<: *only-allowed
          files:
            - "!$test"
            - "${base-path}/sched/internal/{helper,ignore,instancetype,release}/**"
            - "${base-path}/sched/internal/engine/{event,history}/**"
            - "${base-path}/sched/internal/apiserver/webhook/**"
            - "${base-path}/sched/internal/controlplane/*.go"
          allow:
            - github.com/foredrain/foredrain/internal/cluster
            - github.com/foredrain/foredrain/internal/text
            - github.com/foredrain/foredrain/sched/internal/apiserver/webhook
            - github.com/foredrain/foredrain/sched/internal/engine/event
            - github.com/foredrain/foredrain/sched/internal/helper
        parallel:
          <<: *only-allowed
          files: ["!$test", "${base-path}/sched/internal/parallel/**"]
          allow:
            - github.com/foredrain/foredrain/internal/crash
        engine:
          <<: *only-allowed
          files: ["!$test", "${base-path}/sched/internal/engine/*.go"]
          allow:
            - github.com/foredrain/foredrain/internal/cluster
            - github.com/foredrain/foredrain/internal/tiebreak
            - github.com/foredrain/foredrain/sched/internal/engine/event
        apiserver:
          <<: *only-allowed
          files: ["!$test", "${base-path}/sched/internal/apiserver/**"]
          allow:
            - github.com/foredrain/foredrain/internal/cluster
            - github.com/foredrain/foredrain/internal/text
            - github.com/foredrain/foredrain/internal/tiebreak
            - github.com/foredrain/foredrain/sched/internal/apiserver
            - github.com/foredrain/foredrain/sched/internal/engine
            - github.com/foredrain/foredrain/sched/internal/helper
            - github.com/foredrain/foredrain/sched/internal/release
        scheduler:
          <<: *only-allowed
          files: ["!$test", "${base-path}/sched/internal/scheduler/**"]
          allow:
            - github.com/foredrain/foredrain/internal/cluster
            - github.com/foredrain/foredrain/internal/text
            - github.com/foredrain/foredrain/internal/tiebreak
            - github.com/foredrain/foredrain/sched/internal/engine
            - github.com/foredrain/foredrain/sched/internal/helper
            - github.com/foredrain/foredrain/sched/internal/release
        # They share the parent package controller, and never import each other.
        controllers-and-addons:
          <<: *only-allowed
          files:
            - "!$test"
            - "!${base-path}/sched/internal/addon/autoscaler/**"
            - "${base-path}/sched/internal/{addon,controller}/**"
          allow:
            - github.com/foredrain/foredrain/internal/cluster
            - github.com/foredrain/foredrain/internal/text
            - github.com/foredrain/foredrain/internal/tiebreak
            - github.com/foredrain/foredrain/sched/internal/apiserver
            - github.com/foredrain/foredrain/sched/internal/controller$
            - github.com/foredrain/foredrain/sched/internal/engine
            - github.com/foredrain/foredrain/sched/internal/helper
            - github.com/foredrain/foredrain/sched/internal/release
        # As upstream, an autoscaler tries pods on made-up nodes with the scheduler's filters.
        autoscalers:
          <<: *only-allowed
          files: ["!$test", "${base-path}/sched/internal/addon/autoscaler/**"]
          allow:
            - github.com/foredrain/foredrain/internal/cluster
            - github.com/foredrain/foredrain/internal/text
            - github.com/foredrain/foredrain/internal/tiebreak
            - github.com/foredrain/foredrain/sched/internal/addon/autoscaler$
            - github.com/foredrain/foredrain/sched/internal/apiserver
            - github.com/foredrain/foredrain/sched/internal/controlplane$
            - github.com/foredrain/foredrain/sched/internal/engine
            - github.com/foredrain/foredrain/sched/internal/helper
            - github.com/foredrain/foredrain/sched/internal/instancetype
            - github.com/foredrain/foredrain/sched/internal/release
            - github.com/foredrain/foredrain/sched/internal/scheduler
        # As upstream, the kubelet's admission uses the scheduler's filters.
        kubelet:
          <<: *only-allowed
          files: ["!$test", "${base-path}/sched/internal/kubelet/**"]
          allow:
            - github.com/foredrain/foredrain/internal/cluster
            - github.com/foredrain/foredrain/internal/text
            - github.com/foredrain/foredrain/internal/tiebreak
            - github.com/foredrain/foredrain/sched/internal/apiserver
            - github.com/foredrain/foredrain/sched/internal/engine
            - github.com/foredrain/foredrain/sched/internal/helper
            - github.com/foredrain/foredrain/sched/internal/release
            - github.com/foredrain/foredrain/sched/internal/scheduler
        kubectl:
          <<: *only-allowed
          files: ["!$test", "${base-path}/sched/internal/kubectl/**"]
          allow:
            - github.com/foredrain/foredrain/internal/cluster
            - github.com/foredrain/foredrain/internal/text
            - github.com/foredrain/foredrain/internal/tiebreak
            - github.com/foredrain/foredrain/sched/internal/apiserver
            - github.com/foredrain/foredrain/sched/internal/engine
            - github.com/foredrain/foredrain/sched/internal/helper
            - github.com/foredrain/foredrain/sched/internal/instancetype
            - github.com/foredrain/foredrain/sched/internal/release
            - github.com/foredrain/foredrain/sched/plan
        verdict:
          <<: *only-allowed
          files: ["!$test", "${base-path}/sched/internal/verdict/**"]
          allow:
            - github.com/foredrain/foredrain/internal/cluster
            - github.com/foredrain/foredrain/internal/lists
            - github.com/foredrain/foredrain/internal/text
            - github.com/foredrain/foredrain/sched/internal/apiserver/webhook
            - github.com/foredrain/foredrain/sched/internal/controlplane$
            - github.com/foredrain/foredrain/sched/internal/engine/event
            - github.com/foredrain/foredrain/sched/internal/engine/history
            - github.com/foredrain/foredrain/sched/internal/helper
            - github.com/foredrain/foredrain/sched/internal/ignore
            - github.com/foredrain/foredrain/sched/internal/instancetype
            - github.com/foredrain/foredrain/sched/internal/release
            - github.com/foredrain/foredrain/sched/internal/verdict
            - github.com/foredrain/foredrain/sched/report
        watch:
          <<: *only-allowed
          files: ["!$test", "${base-path}/internal/watch/**"]
          allow:
            - github.com/foredrain/foredrain/internal/cluster
            - github.com/foredrain/foredrain/internal/document
            - github.com/foredrain/foredrain/internal/text
            - github.com/foredrain/foredrain/sched
        ui:
          <<: *only-allowed
          files: ["!$test", "${base-path}/ui/**"]
          allow:
            - github.com/foredrain/foredrain/internal/cluster
            - github.com/foredrain/foredrain/internal/crash
            - github.com/foredrain/foredrain/internal/describe
            - github.com/foredrain/foredrain/internal/document
            - github.com/foredrain/foredrain/internal/grammar
            - github.com/foredrain/foredrain/internal/lab/lesson
            - github.com/foredrain/foredrain/internal/preferences
            - github.com/foredrain/foredrain/internal/query
            - github.com/foredrain/foredrain/internal/text
            - github.com/foredrain/foredrain/internal/watch
            - github.com/foredrain/foredrain/sched
            - github.com/foredrain/foredrain/themes
            - github.com/foredrain/foredrain/ui/internal
        lab:
          <<: *only-allowed
          files: ["!$test", "${base-path}/internal/lab/**"]
          allow:
            - github.com/foredrain/foredrain/internal/cluster
            - github.com/foredrain/foredrain/internal/lab
            - github.com/foredrain/foredrain/internal/text
            - github.com/foredrain/foredrain/internal/watch
            - github.com/foredrain/foredrain/kube
            - github.com/foredrain/foredrain/sched
    errcheck:
      # A failed write to a terminal leaves nowhere to report it.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocognit:
      min-complexity: 25
    lll:
      line-length: 120
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,testing.TB" }]
        - name: error-return
        - name: error-naming
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-naming
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
