//! Keeps the published JSON Schemas true to the types. `MINOS_UPDATE=1` rewrites them.

use std::path::Path;
use std::{env, fs};

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

use crate::result::class::Class;
use crate::result::stress::Stress;
use crate::result::verification::Verification;
use crate::result::{Kind, Run, SCHEMA, SET_KIND, Set};

fn assert_published(name: &str, schema: &Value) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("schema").join(name);
    if env::var_os("MINOS_UPDATE").is_some() {
        fs::write(&path, format!("{schema:#}\n")).unwrap();
    }
    let published: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    assert!(&published == schema, "{name} is stale; run MINOS_UPDATE=1 cargo test --lib schema");
}

/// The name of a kind, and the rule that a document of that kind has its fields.
fn kind<T: Kind + JsonSchema>(generator: &mut SchemaGenerator) -> (&'static str, Value) {
    let is_kind = json!({"properties": {"kind": {"const": T::NAME}}});
    (T::NAME, json!({"if": is_kind, "then": generator.subschema_for::<T>()}))
}

#[test]
fn the_schema_of_results_is_current() {
    let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let kinds = [kind::<Run>, kind::<Class>, kind::<Stress>, kind::<Verification>];
    let (mut names, mut rules): (Vec<_>, Vec<_>) =
        kinds.iter().map(|kind| kind(&mut generator)).unzip();
    let sets =
        [generator.subschema_for::<Set<Run>>(), generator.subschema_for::<Set<Verification>>()];
    names.push(SET_KIND);
    rules.push(
        json!({"if": {"properties": {"kind": {"const": SET_KIND}}}, "then": {"anyOf": sets}}),
    );
    let schema = json!({
        "$schema": generator.settings().meta_schema,
        "title": "A result of minos",
        "description": "Fields may be added, and are never renamed or removed.",
        "type": "object",
        "required": ["schema", "kind"],
        "properties": {"schema": {"const": SCHEMA}, "kind": {"enum": names}},
        "allOf": rules,
        "$defs": generator.definitions(),
    });
    assert_published("result.schema.json", &schema);
}

#[test]
fn the_schema_of_judge_toml_is_current() {
    assert_published("judge-toml.schema.json", crate::problem::config_schema().as_value());
}
