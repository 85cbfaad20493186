kind: tck
syntax: v1-alpha
id: markup
metadata:
  name: &markup <mark>loud</mark><img src="x.png"><a href="#/elsewhere">link</a>
  version: "1.0"
  description: *markup

env:
  variables:
    - id: base_url
      uses: variable/type/string
      description: *markup
      with: {source: input, scope: sut, placeholder: *markup}
      returns: {value: {type: string}}

tests:
  - {id: markup.yaml, skippable: true}
