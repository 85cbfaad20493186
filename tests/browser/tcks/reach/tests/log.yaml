kind: test
syntax: v1-alpha
id: log
namespace: reach
metadata: {name: The component logs, version: "1.0"}

execution:
  - {id: hello, uses: probe/log, with: {text: hello}}
