use super::*;

fn words(answer: &str, output: &str) -> &'static str {
    pattern(answer, output, None).map_or("", Pattern::words)
}

#[test]
fn each_relation_is_named() {
    for (answer, output, said) in [
        ("3\n7\n", "4\n8\n", "1 too large"),
        ("Case 1: 3\nCase 2: 7\n", "Case 1: 2\nCase 2: 6\n", "1 too small"),
        ("5\n3000000000\n", "5\n-1294967296\n", "32 bits"),
        ("3.50\n", "3.00\n", "truncated"),
        ("3.14159\n", "3.14\n", "rounded"),
        ("0.50\n", "0.5\n", "decimals"),
        ("-4 9\n", "4 -9\n", "sign"),
        ("1 2 3\n", "3 2 1\n", "reverse"),
        ("1 2 3\n", "2 1 3\n", "another order"),
        ("7\n", "Enter two numbers: The sum is 7.\n", "other text"),
        ("6 is the median\n", "The median is 6\n", "words around"),
        ("3\n7\n9\n", "3\n", "only the first test"),
        ("3\n7\n9\n", "3\n7\n", "stops early"),
        ("3\n7\n9\n", "3\n10\n19\n", "first answer is right"),
        ("[1, 2]\n", "(1, 2)\n", "brackets"),
        ("You have an A grade\n", "You have a A grade\n", "spelled"),
        ("Enter n > 6 is it\n", "Enter n > ", "stops early"),
        ("[1, 2, 3]\n", "[1, 3]\n", "missing"),
        ("[1, 2]\n", "None\n", "None"),
        ("sum is E\n", "sum is \x05\n", "control character"),
    ] {
        assert!(words(answer, output).contains(said), "{output:?}: {}", words(answer, output));
    }
}

#[test]
fn a_chance_likeness_is_no_pattern() {
    for (answer, output) in [
        ("3\n7\n", "4\n6\n"),
        ("3\n7\n9\n", "3\n7\n10\n"),
        ("2\n", "Enter 2 numbers: 5\n"),
        ("7 is prime\n", "7 is not prime\n"),
        ("4 is even\n", "4 is odd\n"),
        ("YES\nNO\nNO\n", "NO\nYES\nNO\n"),
        ("sum is .\n", "sum is !\n"),
        ("3.5\n", "7\n"),
        ("the sum is I\n", "the sum is \t\n"),
        ("[1, 2]\n", "[2, 1, 1]\n[2, 1]\n[3, 2]\n"),
        ("the sum is ]\n", "the sum is 4\n"),
        ("sum is -\n", "sum is (\n"),
        ("You have an A grade\n", "You have an B grade\n"),
    ] {
        assert_eq!(words(answer, output), "", "{output:?}");
    }
}

#[test]
fn a_long_string_is_no_misspelled_word() {
    let [answer, output] =
        ["a", "b"].map(|end| format!("the best one is {}{end}\n", "x".repeat(999)));
    assert_eq!(words(&answer, &output), "");
}
