use super::{judge, pairs, scripted};

#[test]
fn a_case_that_fails_once_fails_and_is_named() {
    let folder = scripted(&[("steady", "echo ok")]);
    let log = folder.path("log").display().to_string();
    let script = format!("echo >> {log}; [ $(wc -l < {log}) -eq 3 ] || echo ok");
    folder.case("flaky", script, "ok\n");
    let result = judge(&folder, "--repeat 4 --sandbox off --report json").exits(1).json();
    assert_eq!(pairs(&result["cases"], "id", "verdict"), ["flaky=WA", "steady=AC"]);
    let varying = pairs(&result["repeat"]["varying"], "id", "message");
    assert_eq!(varying, ["flaky=verdict varies: 3 AC, 1 WA"]);
    assert_eq!(folder.read("log").len(), 4);
}

#[test]
fn output_that_varies_is_named_even_where_it_passes() {
    let noise = "od -An -N16 -tu4 /dev/urandom | tr -d ' ' | sed 's/^/1.00000000/'";
    let folder = scripted(&[]);
    folder.case("noisy", noise, "1\n");
    judge(&folder, "--repeat 3 --tolerance 1e-3 --report junit=junit.xml")
        .exits(0)
        .says("noisy  output varies: 3 different outputs in 3 runs")
        .says("median of 3 runs");
    assert!(folder.read("junit.xml").contains("flaky: output varies"));
    judge(&folder, "--repeat 0").exits(2);
}
