use super::*;

const HEAD: &str = "openapi: 3.0.3\ninfo: {title: Parts, version: 1.0}\n";

fn read(rest: &str) -> Api {
    Api::read("parts", format!("{HEAD}{rest}").as_bytes(), Syntax::Yaml).unwrap()
}

fn fault(text: &str, syntax: Syntax) -> String {
    Api::read("parts", text.as_bytes(), syntax).unwrap_err().remove(0)
}

#[test]
fn each_faulty_file_gets_its_cause_and_place() {
    for (rest, want) in [
        ("", "no mapping `paths`"),
        ("paths: {}\npaths: {}", "line 4, column 1: the key `paths` is there twice"),
        ("paths: {}\nx-a: {on: 1}", "line 4, column 7: YAML reads this key as a boolean"),
        ("paths: {}\nx-a: .nan", "line 4, column 6: JSON has no such number"),
        ("paths: {}\nx-a: -.inf", "JSON has no such number"),
        ("paths: {}\nx-a: !!binary aGk=", "this tag is not supported"),
        (
            "paths:\n  /a:\n    $ref: '#/nowhere'",
            "at `#/paths/~1a` (line 5) the `$ref` `#/nowhere`, which leads nowhere",
        ),
        ("paths:\n  /a:\n    $ref: #/components/a", "put it in quotes"),
        ("paths: {/a: {$ref: 'other.yaml#/a'}}", "leads out of the file"),
        ("paths: {/a: {$ref: '#/paths/~1b'}, /b: {$ref: '#/paths/~1a'}}", "is circular"),
        ("paths: {/a: {get: {responses: {default: {$ref: '#/x'}}}}}", "leads nowhere"),
        ("paths: {}\ncomponents: {schemas: {A: {properties: {value: {$ref: '#/x'}}}}}", "leads nowhere"),
    ] {
        let found = fault(&format!("{HEAD}{rest}"), Syntax::Yaml);
        assert!(found.contains(want), "{rest}: {found}");
    }
    assert!(fault("swagger: '2.0'", Syntax::Yaml).contains("convert it"));
    assert!(fault("openapi: 3.0", Syntax::Yaml).contains("as in `3.0.3`"));
    assert!(fault("[]", Syntax::Yaml).contains("no OpenAPI document"));
    assert!(fault("{\"a\": 1.5,\n \"a\": 2}", Syntax::Json).contains("there twice; remove one at line 2"));
    assert!(fault("{\"a\": NaN}", Syntax::Json).contains("line 1 column 7"));
    assert!(fault(&" ".repeat((5 << 20) + 1), Syntax::Json).contains("5 MiB"));
}

#[test]
fn a_file_as_editors_save_it_reads_as_the_clean_one() {
    let rest = "paths: {/a: {get: {responses: {200: {}}}}}\nx-a: {enum: [NO, 'true', true], 'true': 2024-01-01}\n";
    let saved = format!("\u{feff}{HEAD}{rest}").replace('\n', "\r\n");
    let api = Api::read("parts", saved.as_bytes(), Syntax::Yaml).unwrap();
    assert_eq!(api.document(), read(rest).document());
    assert_eq!(api.document()["x-a"], json!({"enum": ["NO", "true", true], "true": "2024-01-01"}));
    assert_eq!(api.summary()[SUMMARY]["version"], "1.0");
}

#[test]
fn a_ref_in_an_example_is_data() {
    assert!(read("paths: {/a: {get: {example: {$ref: elsewhere}, x-b: {$ref: '#/no'}}}}").operations().len() == 1);
}

#[test]
fn an_operation_has_its_paths_parameters_and_is_found_by_either_name() {
    let api = read(
        "servers: [{url: 'https://{host}/api/{v}/', variables: {host: {default: h}, v: {default: v3}}}]
paths:
  /parts/{id}:
    parameters: [{name: id, in: path}, {name: page, in: query, required: true}]
    get:
      operationId: getPart
      parameters: [{$ref: '#/components/parameters/page'}]
      responses: {4xx: {$ref: '#/components/responses/no'}, default: {}}
    put: {operationId: getPart}
components:
  parameters: {page: {name: page, in: query, schema: {type: array, items: {type: integer}}}}
  responses: {no_: {}, 'no': {headers: {Why: {required: true}, Content-Type: {required: true}}}}",
    );
    let operation = &api.operations()[api.position_of("get /parts/{id}").unwrap()];
    let parameters: Vec<_> =
        operation.parameters.iter().map(|it| (&*it.name, it.required, it.types.join(" "))).collect();
    assert_eq!(parameters, [("id", true, String::new()), ("page", false, "array integer".to_owned())]);
    assert_eq!((&operation.base_url, &*operation.base_path), (&None, "/api/v3"));
    assert_eq!(operation.response_to(404).unwrap().1.required_headers, ["Why"]);
    assert_eq!(operation.response_to(200).unwrap().0, "default");
    assert_eq!(api.operations()[1].name(), "PUT /parts/{id}");
    assert!(api.position_of("getParts").unwrap_err().ends_with("did you mean `getPart`?"));
}

#[test]
fn a_schema_of_3_0_keeps_its_meaning_and_its_places() {
    let api = read(
        "paths: {}
components:
  schemas:
    Part:
      required: [mass, pin]
      properties:
        mass: {type: number, minimum: 0, exclusiveMinimum: true, required: true}
        state: {type: string, enum: [new], nullable: true}
        pin: {type: string, writeOnly: true}
        nullable: {allOf: [{$ref: '#/components/schemas/Part', maxProperties: 0}], nullable: true}",
    );
    let schema = api.schema_named("Part", false).unwrap();
    let want = json!({"required": ["mass"], "properties": {
        "mass": {"type": "number", "exclusiveMinimum": 0},
        "state": {"type": ["string", "null"], "enum": ["new", null]},
        "pin": {"type": "string"},
        "nullable": {"anyOf": [{"allOf": [{"$ref": "#/$defs/0"}]}, {"type": "null"}]},
    }});
    assert_eq!(schema.json["$defs"], json!({"0": want}));
    assert_eq!(schema.location("/$defs/0/required"), "#/components/schemas/Part/required");
    assert!(api.schema_named("Prat", false).unwrap_err().contains("did you mean `Part`"));
}

#[test]
fn an_example_is_the_files_or_is_made_even_of_a_schema_that_contains_itself() {
    let api = read(
        "paths: {}
x-given: {examples: {first: {$ref: '#/x-example'}}}
x-example: {value: 7}
x-made: {schema: {$ref: '#/x-node'}}
x-node:
  required: [children, id]
  properties:
    id: {type: string, minLength: 9}
    mass: {type: integer, minimum: 5, exclusiveMinimum: true}
    code: {type: string, pattern: '^A$'}
    children: {type: array, items: {$ref: '#/x-node'}}",
    );
    assert_eq!(api.example_at("/x-given"), 7);
    assert_eq!(api.example_at("/x-made"), json!({"id": "examplexx", "mass": 6, "children": []}));
}

#[test]
fn a_schema_that_would_accept_anything_by_a_slip_is_refused() {
    for (schema, want) in [
        ("{$ref: '#/components/responses/R'}", "no schema at `#/components/responses/R`"),
        ("{$ref: '#/components/schemas'}", "no schema at"),
        ("{required: id}", "at `#/components/schemas/A`, `required` is no list"),
        ("{$dynamicRef: '#a'}", "not supported"),
    ] {
        let api = read(&format!(
            "paths: {{}}\ncomponents: {{responses: {{R: {{description: r}}}}, schemas: {{A: {schema}}}}}"
        ));
        assert!(api.schema_named("A", false).unwrap_err().contains(want), "{schema}");
    }
}

#[test]
fn a_named_schema_requires_its_write_only_properties_of_a_request() {
    let api = read("paths: {}\ncomponents: {schemas: {Login: {required: [pw], properties: {pw: {writeOnly: true}}}}}");
    let required = |is_request| api.schema_named("Login", is_request).unwrap().json["$defs"]["0"]["required"].clone();
    assert_eq!([required(true), required(false)], [json!(["pw"]), json!([])]);
}
