//! The languages that contest packages hold. Each compiles once, a program whose input chooses what
//! it does: recurse deeply, make much garbage, crash, keep too much, or ask for too much at once.

use serde_json::json;

use super::{gets, judge, sum};
use crate::support::{Folder, have};

fn behaves(tool: &str, language: &str, files: &[(&str, &str)]) {
    if !have(tool) {
        return;
    }
    let folder = Folder::new();
    for (mode, answer) in (1..).zip(["200000", "0", "2", "4", "5", "wrong"]) {
        folder.case(&mode.to_string(), format!("{mode}\n"), format!("{answer}\n"));
    }
    for (name, text) in files {
        folder.write(&format!("program/{name}"), text);
    }
    let result = judge(&folder, &["program", "--memory-limit", "128MiB", "--no-explain"]).json();
    let cases = result["cases"].as_array().unwrap();
    let verdicts: Vec<_> = cases.iter().map(|case| &case["verdict"]).collect();
    assert_eq!(json!(verdicts), json!(["AC", "AC", "RE", "MLE", "MLE", "WA"]), "{result:#}");
    assert_eq!([&result["language"], &result["entry"]], [language, files[0].0]);
}

#[test]
fn kotlin() {
    let main = "package sums
        fun main() { val kept = ArrayList<ByteArray>()
            println(when (readln().toInt()) {
                1 -> depth(200000)
                2 -> (1..300).sumBy { ByteArray(1 shl 20)[it].toInt() }
                3 -> kept[7].size
                4 -> (1..1000).count { kept.add(ByteArray(1 shl 20)) }
                5 -> LongArray(1 shl 28).size
                else -> 6 }) }";
    let part = "package sums\nfun depth(n: Int): Int = if (n == 0) 0 else depth(n - 1) + 1";
    let other = "package sums\nfun depth(n: Int) = 0\nfun main() {}";
    behaves("kotlinc", "kotlin", &[("my-sum.kt", main), ("part.kt", part), ("try.kt", other)]);
}

#[test]
fn csharp() {
    let main = "using System; using System.Linq; using System.Numerics;
        namespace Sums { class Program {
            static byte[] Block(int n) { var b = new byte[1 << 20]; for (int i = 1; i < b.Length; i += 4096) b[i] = 1; return b; }
            static void Main() { int mode = int.Parse(Console.ReadLine());
                Console.WriteLine(mode == 1 ? Part.Depth(200000)
                    : mode == 2 ? Enumerable.Range(0, 300).Sum(n => Block(n)[0])
                    : mode == 3 ? Block(0)[-mode]
                    : mode == 4 ? Enumerable.Range(0, 1000).Select(Block).ToList().Count
                    : mode == 5 ? new long[int.MaxValue / 2, 1000].Length : new BigInteger(6)); } } }";
    let part =
        "class Part { public static int Depth(int n) { return n == 0 ? 0 : Depth(n - 1) + 1; } }";
    let other = "class Try { static void Main() { } }";
    behaves("mcs", "csharp", &[("sum.cs", main), ("Part.cs", part), ("Try.cs", other)]);
}

#[test]
fn pascal_in_the_dialect_that_it_needs() {
    let main = "{ it's no unit } (* nor this *) USES Part; var mode, i: longint; p: pointer;
        function block: pointer; begin result := getmem(1 shl 20); fillchar(result^, 1 shl 20, 1) end;
        BEGIN ReadLn(mode); case mode of
            1: writeln(depth(200000));
            2: begin for i := 1 to 300 do freemem(block); writeln(0) end;
            3: writeln(6 div (mode - 3));
            4: for i := 1 to 1000 do p := block;
            5: p := getmem(int64(1) shl 50);
            else writeln(6) end END.";
    let part = "unit part; interface function depth(n: longint): longint; implementation
        function depth(n: longint): longint; begin if n = 0 then depth := 0 else depth := depth(n - 1) + 1 end; end.";
    behaves("fpc", "pascal", &[("my sum.pas", main), ("part.pp", part)]);
}

#[test]
fn haskell_with_any_name_for_its_module() {
    let main = "module Sum where\nimport Part\nimport qualified Data.ByteString as B
main = readLn >>= \\mode -> print $ case mode :: Int of
    1 -> depth' 200000
    2 -> sum [B.count 0 (B.replicate (2 ^ 20 + n) 1) | n <- [1 .. 300]]
    3 -> error \"no\"
    4 -> head (reverse [1 .. 30000000])
    5 -> B.count 1 (B.replicate (2 ^ 40) 1)
    _ -> 6\n";
    let part = "module Part where\n-- main = no\ndepth' :: Int -> Int\ndepth' n = if n == 0 then 0 else depth' (n - 1) + 1\n";
    behaves("ghc", "haskell", &[("src/Sum.hs", main), ("lib/Part.hs", part)]);
}

#[test]
fn ruby() {
    let main = "require_relative 'part'\nrequire 'set'\nputs case gets.to_i
        when 1 then depth(200000)
        when 2 then (1..300).sum { ('x' * 2**20).count('y') }
        when 3 then raise 'no'
        when 4 then (1..1000).map { 'x' * 2**20 }.size
        when 5 then ('x' * 2**50).size
        else 6 end\n";
    let part = "def depth(n)\n  n == 0 ? 0 : depth(n - 1) + 1\nend\n";
    behaves("ruby", "ruby", &[("sum.rb", main), ("part.rb", part)]);
}

#[test]
fn a_compile_error_names_its_place() {
    for (tool, name, source, place) in [
        ("fpc", "a.pas", "begin\nwriteln(x) end.", "a.pas(2,"),
        ("mcs", "a.cs", "class A {\n? }", "compile: a.cs(2,"),
        ("ruby", "a.rb", "puts 1\nend", "a.rb:2"),
    ] {
        if have(tool) {
            let ran = judge(sum().write(name, source), &[name]);
            gets("CE", &ran).says("it does not compile: ").says(place);
        }
    }
}

#[test]
fn a_csharp_solution_may_keep_its_own_main_beside_a_driver() {
    if have("mcs") {
        let folder = sum();
        let driver =
            "class Grader { static void Main() { System.Console.Write(Sum.Of(40000, 2345)); } }";
        folder.write("judge.toml", "format = 1\n[submission]\ndriver = 'driver'");
        folder.write("driver/Grader.cs", driver).write(
            "Sum.cs",
            "class Sum { public static int Of(int a, int b) { return a + b; } static void Main() { } }",
        );
        gets("AC", &judge(&folder, &["Sum.cs"]));
    }
}
