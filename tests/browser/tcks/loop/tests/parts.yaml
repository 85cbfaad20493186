kind: test
syntax: v1-alpha
id: parts
namespace: loop
metadata: {name: Each part is decided on, version: "1.0"}

execution:
  - id: parts
    uses: labs/flow/for_each
    with:
      items: [gearbox, shaft]
      steps:
        - id: keep
          uses: flow/select
          with: {timeout_s: 900, action: {label: "Keep the ${{ each.item }}?"}, options: ["yes", "no"]}
