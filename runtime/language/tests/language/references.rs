use serde_json::{Map, Value, json};
use testlab_contract::Phase;
use testlab_language::{Declared, Overlay, ResolveError, Store, references, resolve, step_of};

use crate::store;

const TEMPLATE: Declared = Declared { template: true, boolean: false };

#[test]
fn scanning_gives_bytes_and_names() {
    let found: Vec<_> =
        references("ü${{env.a}} ${{ }} ${b} ${{ env.env.c }}} ${{ d }").map(|r| (r.span.clone(), r.name())).collect();
    assert_eq!(found, [(2..12, "a"), (25..41, "env.c")]);
    assert_eq!(
        [step_of("setup.a.b.c"), step_of("execution.id"), step_of("each.a.b")],
        [Some((Phase::Setup, "a")), None, None]
    );
}

#[test]
fn a_whole_reference_keeps_its_type_and_expands_only_templates() {
    let mut store = store(json!({"n": 3, "t": ["${{ n }}"], "was": "${{ n }}"}), TEMPLATE);
    store.set("was", json!("${{ n }}")).unwrap();
    let written =
        json!({"${{ n }}": ["${{n}}\n", " ${{ n }}", "${{ n }}${{ n }}", "${{ t }}", "<${{ t }}>", "${{ was }}", 1]});
    assert_eq!(
        resolve(&written, &store),
        Ok(json!({"${{ n }}": [3, " 3", "33", [3], "<['${{ n }}']>", "${{ n }}", 1]}))
    );
}

#[test]
fn a_missing_name_is_reported_even_from_inside_a_template() {
    let error = resolve(&json!("${{ t }}"), &store(json!({"t": "a ${{ env.gone }}"}), TEMPLATE));
    assert_eq!(error, Err(ResolveError::Missing { name: "gone".into(), written: "env.gone".into() }));
}

/// Templates `v1` to `vLEVELS`, each made from a reference to the next.
fn chain(levels: usize, link: impl Fn(Value) -> Value, end: Value) -> Store {
    let links = (1..levels).map(|level| (format!("v{level}"), link(format!("${{{{ v{} }}}}", level + 1).into())));
    store(links.chain([(format!("v{levels}"), end)]).collect::<Map<_, _>>().into(), TEMPLATE)
}

#[test]
fn expansion_is_bounded_in_levels_depth_and_size() {
    let first = |store| resolve(&json!("${{ v1 }}"), &store).map(drop);
    let too_deep = Err(ResolveError::TooDeep { written: "v1".into() });
    assert_eq!(first(chain(16, |next| next, json!(1))), Ok(()));
    assert_eq!(first(chain(17, |next| next, json!(1))), too_deep);
    assert_eq!(first(chain(16, |next| (0..100).fold(next, |inner, _| json!([inner])), json!(1))), too_deep);
    assert_eq!(first(chain(16, |next| vec![next; 10].into(), "x".repeat(1 << 20).into())), Err(ResolveError::TooLarge));
}

#[test]
fn loops_shadow_each_other_and_an_item_takes_a_path() {
    let (store, outer) = (Store::new(100), Overlay::default().with_each(json!({"id": 1}), 0));
    let inner = outer.with_each(json!("${{ data }}"), 5);
    let both = json!(["${{ each.item }}", "${{ each.index }}"]);
    assert_eq!(resolve(&both, &inner.over(&store)), Ok(json!(["${{ data }}", 5])));
    assert_eq!(resolve(&both, &outer.over(&store)), Ok(json!([{"id": 1}, 0])));
    assert_eq!(resolve(&json!("${{ each.item.id }}"), &outer.over(&store)), Ok(json!(1)));
    let missing = resolve(&json!("${{ each.item.id }}"), &inner.over(&store)).unwrap_err();
    assert!(missing.to_string().contains("This round's item has nothing at that path"), "{missing}");
}

#[test]
fn the_names_of_a_dynamic_mock_take_paths() {
    let mut store = Store::new(1000);
    store.publish_return("*.process", Some("s"), "body.rows", json!([{"id": 9}]).into(), false).unwrap();
    let overlay = Overlay::default().with_request(json!({"body": {"l": [1, null]}, "headers": {"x-a": "b"}}));
    let read = |name: &str| resolve(&format!("${{{{ *.{name} }}}}").into(), &overlay.over(&store)).ok();
    let found =
        ["request.body.l.1", "request.headers.X-A", "process.s.body.rows.0.id", "request.body.no", "process.s.body"];
    assert_eq!(found.map(read), [Some(Value::Null), Some(json!("b")), Some(json!(9)), None, None]);
}
