version: 1
title: The coach company
summary: Place a whole company from its requirements, then drain each node and lose a zone
checkNodes: true

setup:
  - label nodes ${node1} topology.kubernetes.io/zone=a disk=ssd
  - label nodes ${node2} topology.kubernetes.io/zone=b disk=ssd
  - label nodes ${node3} topology.kubernetes.io/zone=c team=data
  - apply -f classes.yaml

tasks:
  - title: The database
    do: >
      Complete db.yaml for a coach company. Its two replicas need an SSD, must never
      share a node, and have the PriorityClass lab-critical.
    file: db.yaml
    checks:
      - says: two db pods run, with the class lab-critical
        pods: db
        state: running
        has: {spec: {priorityClassName: lab-critical}}
        count: 2
        nodes: 2
        through: 4
      - says: a third would stay Pending, with no SSD node left
        after: scale statefulset/db --replicas 3
        pods: db
        state: pending
        count: 1
    hints:
      - You need a `priorityClassName`, a `nodeSelector` and a required pod anti-affinity.
      - If a wrong db pod stays Pending after you correct the file, delete that pod.
    solution:
      - edit: db.yaml
        replace: "# Add the rules here."
        with: |
          priorityClassName: lab-critical
          nodeSelector: {disk: ssd}
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - topologyKey: kubernetes.io/hostname
                  labelSelector: {matchLabels: {app: db}}
      - apply -f db.yaml
    wrong:
      - steps:
          - {edit: db.yaml, replace: "# Add the rules here.", with: "priorityClassName: lab-critical\nnodeSelector: {disk: ssd}"}
          - apply -f db.yaml
        undo: delete -f db.yaml
    why: >
      "Need" and "never" are filters. They have a cost: there are exactly two SSD
      nodes, so while one is away, one replica stays Pending.

  - title: The analytics node
    do: >
      Reserve ${node3} for the data team, with the taint `team=data:NoSchedule`. Then
      complete analytics.yaml: report must run only there, and logs on every node.
    file: analytics.yaml
    checks:
      - says: ${node3} has the taint
        object: node/${node3}
        has: {spec: {taints: [{key: team, value: data, effect: NoSchedule}]}}
      - says: report runs, and only ${node3} passes its filters
        pods: report
        state: running
        fits: ${node3}
        through: 6
      - says: logs runs on all three nodes
        pods: logs
        state: running
        on: [${node1}, ${node2}, ${node3}]
        count: 3
        through: 7
      - says: logs tolerates the taint
        pods: logs
        has: [{spec: {tolerations: [{key: team}]}}, {spec: {tolerations: [{key: null, operator: Exists}]}}]
    hints:
      - Both need a toleration. report must also select the node, which has the label `team=data`.
    solution:
      - taint nodes ${node3} team=data:NoSchedule
      - edit: analytics.yaml
        replace: "# Add the rules of report here."
        with: |
          nodeSelector: {team: data}
          tolerations: [{key: team, value: data, effect: NoSchedule}]
      - {edit: analytics.yaml, replace: "# Add the rules of logs here.", with: "tolerations: [{key: team, operator: Exists}] # in logs"}
      - apply -f analytics.yaml
    why: >
      The taint keeps other pods away, the selector keeps report there, and both
      workloads need the toleration. All other pods now have only two nodes, in the
      zones a and b.

  - title: The API and the worker
    do: >
      Complete apps.yaml. Spread api's four replicas over the zones, but let all run
      if only one zone is left. worker only prefers the node of cache.
    file: apps.yaml
    checks:
      - says: four api pods run, spread by zone
        pods: api
        state: running
        spreadBy: topology.kubernetes.io/zone
        count: 4
        nodes: 2
        through: 4
      - says: all four would run after a drain of ${node2}
        after: drain ${node2} --ignore-daemonsets --delete-emptydir-data --disable-eviction
        pods: api
        state: running
        count: 4
      - says: worker runs, and prefers the node of cache
        pods: worker
        state: running
        has: {spec: {affinity: {podAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: cache}}}}]}}}}
        through: 7
    hints:
      - Both rules must be scores, not filters. For api, use `ScheduleAnyway` or a preferred anti-affinity.
    solution:
      - edit: apps.yaml
        replace: "# Add the rules of api here."
        with: |
          topologySpreadConstraints: [{maxSkew: 1, # in api
            whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels:
              {app: api}}, topologyKey: topology.kubernetes.io/zone}]
      - edit: apps.yaml
        replace: "# Add the rules of worker here."
        with: |
          affinity: {podAffinity: { # in worker
            preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100,
              podAffinityTerm: {topologyKey: kubernetes.io/hostname,
                labelSelector: {matchLabels: {app: cache}}}}]}}
      - apply -f apps.yaml
    why: >
      A strict spread constraint would count the tainted zone c, which can have no api
      pod. With `maxSkew: 1`, only two replicas would run. A preference spreads the
      pods when it can, and never leaves one Pending.

  - title: The PodDisruptionBudgets
    do: >
      Complete budgets.yaml. A drain may stop only one api pod and one db pod at a
      time, and it must be possible to drain each node.
    file: budgets.yaml
    checks:
      - says: api's PDB allows one unavailable pod
        object: pdb/api
        has: [{spec: {maxUnavailable: 1}}, {spec: {maxUnavailable: 25%}}, {spec: {minAvailable: 3}}, {spec: {minAvailable: 75%}}]
        through: end
      - says: db's PDB allows one unavailable pod
        object: pdb/db
        has: [{spec: {maxUnavailable: 1}}, {spec: {maxUnavailable: 50%}}, {spec: {minAvailable: 1}}, {spec: {minAvailable: 50%}}]
        through: end
      - says: after a drain of ${node1}, api and one db pod would run
        after: drain ${node1} --ignore-daemonsets --delete-emptydir-data --force
        pods: app in (api, db)
        state: running
        count: 5
    hints:
      - Each needs `maxUnavailable` or `minAvailable`.
    solution:
      - {edit: budgets.yaml, replace: "# Add the limit of api here.", with: "maxUnavailable: 1 # in api"}
      - {edit: budgets.yaml, replace: "# Add the limit of db here.", with: "maxUnavailable: 1 # in db"}
      - apply -f budgets.yaml
    wrong:
      - steps:
          - {edit: budgets.yaml, replace: "# Add the limit of api here.", with: "maxUnavailable: 1"}
          - {edit: budgets.yaml, replace: "# Add the limit of db here.", with: "maxUnavailable: 0"}
          - apply -f budgets.yaml
    why: >
      `maxUnavailable` stays correct when the number of replicas changes. The last
      check drained ${node1} in the simulator, because on minikube that node runs the
      control plane. You drain the other two yourself.

  - title: Drain zone b
    predict:
      ask: You drain ${node2}. Which apps have a Pending pod afterwards?
      which: {of: [api, db, worker, report], will: wait}
    do: Drain ${node2}.
    checks:
      - says: ${node2} is cordoned
        object: node/${node2}
        has: {spec: {unschedulable: true}}
      - says: api, cache, worker and one db pod run on ${node1}
        pods: app in (api, cache, worker, db)
        state: running
        on: ${node1}
        count: 7
      - says: the other db pod waits for a node
        pods: db
        state: pending
        count: 1
    hints:
      - On the board, r previews a drain. With kubectl, add `--ignore-daemonsets`.
    solution: drain ${node2} --ignore-daemonsets --delete-emptydir-data
    why: >
      Every service still has a Ready pod. db waits for its SSD node, and until then
      its PDB blocks a drain of ${node1}.

  - title: Return to zone b
    predict:
      ask: You uncordon ${node2}. Which apps start a pod there?
      after: uncordon ${node2}
      which: {of: [api, db, worker], will: start}
    do: Uncordon ${node2}. Then scale api to 6 replicas, so that it runs in both zones again.
    checks:
      - says: both db pods run
        pods: db
        state: running
        count: 2
        through: 7
      - says: six api pods run, in two zones
        pods: api
        state: running
        count: 6
        nodes: 2
        through: 7
    hints:
      - The order matters. New pods can go to ${node2} only after the uncordon.
    solution:
      - uncordon ${node2}
      - scale deployment/api --replicas 6
    why: >
      Only Pending pods and new pods use a node that returns. Without the scale, all
      of api would have stayed in zone a. Check the spread after every drain.

  - title: Drain the analytics node
    predict:
      ask: You drain ${node3}. Which apps have a Pending pod afterwards?
      which: {of: [api, db, report, logs], will: wait}
    do: Drain ${node3}.
    checks:
      - says: ${node3} is cordoned
        object: node/${node3}
        has: {spec: {unschedulable: true}}
      - says: report waits for its node
        pods: report
        state: pending
    hints:
      - On the board, r previews a drain. With kubectl, add `--ignore-daemonsets`.
    solution: drain ${node3} --ignore-daemonsets --delete-emptydir-data
    why: >
      A workload that has only one node stops while that node is away. That is
      acceptable for a nightly report, but not for the database.

  - title: Lose zone b
    predict:
      ask: You uncordon ${node3}, and then ${node2} fails. How many of the six api pods run in the end?
      howMany: {pods: api, state: running, on: ${node1}, upTo: 6}
    do: Uncordon ${node3}. Then stop ${node2} with `${fail node2}`, and wait.
    checks:
      - says: ${node2} is unreachable
        object: node/${node2}
        has: {spec: {taints: [{key: node.kubernetes.io/unreachable, effect: NoExecute}]}}
      - says: six api pods and one db pod run on ${node1}
        pods: app in (api, db)
        state: running
        on: ${node1}
        count: 7
      - says: the other db pod is Terminating
        pods: db
        state: terminating
        count: 1
      - says: report runs
        pods: report
        state: running
    hints:
      - On the board, u uncordons the selected node, and f fails it.
    solution:
      - uncordon ${node3}
      - fail ${node2}
    why: >
      The company still sells tickets: api and db had pods in zone a, and api's rules
      allowed the rest to follow.
