use super::{judge, scripts, verdicts};

#[test]
fn a_group_takes_cases_by_a_glob_and_gives_them_its_keys() {
    let group = "[[group]]\nname = 'rejected'\ncases = ['bad_*']\nexit = 'nonzero'\nchecker = { kind = 'any' }";
    let folder = scripts("", group, &[("good", "echo 1", "1\n")]);
    folder
        .write("t/bad_1.sh", "echo no; exit 3")
        .write("t/bad_2.sh", "true")
        .write("t/rejected/x.sh", "false");
    assert_eq!(verdicts(&folder, "", 1), "bad_1=AC bad_2=RE good=AC rejected/x=AC");
    assert_eq!(verdicts(&folder, "--exclude rejected", 0), "good=AC");
    judge(&folder, "--filter bad_2").says("expected a status other than 0");
    folder.write("judge.toml", folder.read("judge.toml").replace("'bad_*'", "'bad_*', 'worse_*'"));
    judge(&folder, "").exits(2).says("judge.toml, line 9: `worse_*` matches no case");
}

#[test]
fn a_case_counts_in_each_group_and_runs_once_where_their_settings_agree() {
    let groups = "order = 'groups'
        [[group]]\nname = 'small'\npoints = 30
        [[group]]\nname = 'large'\npoints = 60\ncases = ['small/*']
        [[group]]\nname = 'flag'\npoints = 10\ncases = ['small/1']\nargs = ['x']";
    let cases = [("small/1", "echo 1$1", "1\n"), ("large/1", "echo 1", "1\n")];
    let folder = scripts("", groups, &cases);
    assert_eq!(verdicts(&folder, "", 1), "small/1=AC large/1=AC small/1@flag=WA");
    assert_eq!(judge(&folder, "--report json").json()["score"], 90.0);
    judge(&folder, "--bless").exits(1).says("shares its answer");
    let result = judge(folder.write("t/small/1.sh", "echo 2"), "--report json").json();
    assert_eq!((&result["score"], &result["groups"][1]["total"]), (&0.0.into(), &2.into()));
}
