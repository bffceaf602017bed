use super::judge;
use crate::support::Folder;

/// The first pass encodes a number, and the second gets only the code and must restore it. The
/// referee remembers the number in its feedback folder.
const REFEREE: &str = r#"read step n < $1
[ "$4" != talk ] || echo $step $n
read said
case $step in
    encode) echo $n > $3/secret; echo decode $said > $3/nextpass.in; exit 42 ;;
    decode) [ "$said" = "$(cat $3/secret)" ] && exit 42; exit 43 ;;
esac
"#;

#[test]
fn a_referee_asks_for_another_pass_and_the_program_remembers_nothing() {
    for table in ["[checker]\nprogram = 'referee.sh'", "[interactor]\nprogram = 'referee.sh talk'"]
    {
        let folder = Folder::new();
        folder.case("1", "encode 7\n", "").write("referee.sh", REFEREE);
        folder.write("right.sh", "read step n; echo $((-n))");
        folder.write("cheat.sh", "read step n; [ -e f ] || echo $n | sed s/^0/x/ > f; [ $step = encode ] && echo 0 || cat f");
        folder.write("judge.toml", format!("format = 1\n{table}\npasses = 2"));
        judge(&folder, "right.sh").exits(0);
        judge(&folder, "right.sh --bless").exits(2).says("cannot bless 1");
        judge(&folder, "cheat.sh").exits(1).says("WA 1: pass 2: ");
        folder.write("referee.sh", REFEREE.replace("decode $said", "encode $said"));
        judge(&folder, "right.sh").exits(2).says("asked for more than 2 passes");
    }
}

#[test]
fn passes_need_a_program_with_a_feedback_folder() {
    let folder = Folder::new();
    folder.case("1", "", "").write("c.sh", "");
    for (keys, said) in [
        ("passes = 2", "add `program`"),
        ("program = 'c.sh'\npasses = 0", "from 1 to 100"),
        ("program = 'c.sh'\nprotocol = 'testlib'\npasses = 2", "the `kattis` protocol"),
    ] {
        judge(folder.write("judge.toml", format!("format = 1\n[checker]\n{keys}")), "c.sh")
            .exits(2)
            .says(said);
    }
}
