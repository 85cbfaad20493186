# Extensions made up for these tests: the compiler knows steps only by their contracts.
core:
  name: core
  steps:
    - id: demo/say
      summary: Says <b>something</b> | aloud.
      params: {type: object, properties: {value: {description: Any `<value>`.}, into: {type: string}, code: {type: string}}}
      output: {type: object, properties: {said: {type: string}}, additionalProperties: false}
      parameters: {into: {variable: write}, code: {secret: true}}
    - id: demo/fetch
      params:
        type: object
        required: [url]
        properties:
          url: {type: string}
          query: {type: object}
          headers: {type: object, additionalProperties: {type: string}}
          body: {}
          tries: {type: integer, minimum: 1, default: 1}
          service: {type: [string, object]}
      output: {}
      parameters: {headers: {handle: headers}, service: {service: [dtr]}}
      cautions: [{message: the query is replaced, written: query, containing: [url, "?"]}]
    - id: demo/recall
      params: {type: object, properties: {name: {type: string}, words: {type: string}}}
      output: {type: "null"}
      parameters: {name: {variable: read}, words: {fallback: said}}
    - id: demo/prepare
      phases: [setup]
      releases: [saturn]
      params: {type: object, properties: {}}
      output: {type: "null"}
    - id: demo/wait
      params: {type: object, properties: {seconds: {type: number, default: 30.0}, action: {type: object}}}
      output: {type: "null"}
      checkpoint: {direction: inbound, kind: wait, via: direct, timeout_parameter: seconds, action_parameter: action}
    - id: demo/either
      params:
        type: object
        required: [then]
        properties: {then: {type: array, minItems: 1}, else: {type: array}}
      output: {type: "null"}
      parameters: {then: {nested: branch}, else: {nested: branch}}
    - id: demo/serve
      needs: [mocks]
      params: {type: object, properties: {process: {type: array}, reply: {}, path: {type: string}, public: {type: boolean}}}
      output: {type: "null"}
      parameters: {process: {nested: answer}, reply: {late: true}, public: {makes_mock_public: true}}
    - id: demo/open
      needs: [mocks]
      mock_role: {kind: endpoint, path_parameter: route, url_outputs: [address]}
      params: {type: object, properties: {route: {type: string}}}
      output: {type: object, properties: {address: {type: string}}, additionalProperties: false}
    - id: demo/pose
      needs: [mocks]
      mock_role: {kind: stand_in}
      params: {type: object, properties: {path: {type: string}}}
      output: {type: "null"}
    - id: demo/expect
      needs: [mocks]
      mock_role: {kind: wait, mock_parameter: at}
      params: {type: object, properties: {at: {type: object}}}
      output: {type: "null"}
    - id: demo/released
      needs: [mocks]
      params: {type: object, properties: {path: {type: string}, mock: {type: object}}}
      output: {type: [string, "null"]}
      checkpoint: {direction: inbound, kind: wait}
    - id: demo/released_hook
      needs: [mocks]
      params: {type: object, properties: {path: {type: string}}}
      output: {anyOf: [{type: object, properties: {hook_url: {type: string}}}, {type: "null"}]}
extra:
  name: extra
  steps:
    - id: extra/each
      params: {type: object, required: [steps], properties: {items: {type: array}, steps: {type: array}}}
      output: {type: "null"}
      parameters: {steps: {nested: loop}}
  wrappers:
    - {step: demo/fetch, params: {type: object, properties: {again: {type: integer}}}}
  keys:
    - name: tags
      places: [test, step, check]
      schema: {type: array, items: {type: string}, x-testlab-role: criteria}
      checked: true
    - {name: lazy, places: [test_entry], schema: {type: boolean, x-testlab-role: on_demand}}
    - {name: async, places: [test_entry], schema: {type: boolean}}
acme:
  name: acme
  steps:
    - {id: acme/audit, params: {type: object, properties: {}}, output: {}}
  wrappers:
    - {step: demo/fetch, params: {type: object, properties: {audit: {type: boolean}}}}
  reports: [{name: summary}]
demo:
  name: squatter
  steps:
    - {id: demo/say, params: {type: object}, output: {}}
  wrappers:
    - {step: demo/fetch, params: {type: object, properties: {url: {}, again: {}}}}
  keys:
    - {name: uses, places: [step], schema: {}}
    - {name: tags, places: [step], schema: {}}
stray:
  name: stray
  steps:
    - {id: other/step, params: {type: object}, output: {}}
