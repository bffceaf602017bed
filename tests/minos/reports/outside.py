"""Reads what minos writes with parsers that share no code with it. Run by .ci/checks/reports.sh."""

import csv
import json
import os
import subprocess
import tarfile
import tempfile
import tomllib
import unittest
from html.parser import HTMLParser
from pathlib import Path

import cmarkgfm
import jsonschema
import junitparser
import yaml

ROOT = Path(__file__).resolve().parents[3]
MINOS = os.environ["MINOS"]
MARKUP = "<img src=x> [a](http://a.invalid) ]]> & \\| | ``` ` \x1b[2J \x00 \x0b \uffff =1+1"
PROGRAM = "read x; case $x in pass) echo ok;; crash) cat >&2; exit 3;; *) cat;; esac\n"


def validator(name):
    schema = json.loads((ROOT / "schema" / name).read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.names = []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.names.append(tag)


class Outside(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("GITHUB_")}
        self.write("solution.sh", PROGRAM)
        for name, first_line in [("a/1", "pass"), ("a/2", "echo"), ("b.c/<b>|", "crash")]:
            self.write(f"cases/{name}.in", f"{first_line}\n{MARKUP}\n")
            self.write(f"cases/{name}.ans", "ok\n")

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def run_here(self, command, codes, **env):
        done = subprocess.run(
            command, cwd=self.folder, env=self.env | env, capture_output=True, check=False
        )
        self.assertIn(done.returncode, codes, done.stderr.decode())
        return done.stdout

    def report(self, form, *arguments):
        return self.run_here([MINOS, *arguments, "--report", form], (0, 1))

    def test_junit_has_every_case_with_its_result(self):
        xml = junitparser.JUnitXml.fromstring(self.report("junit", "judge", "solution.sh"))
        cases = {case.name: case for suite in xml for case in suite}
        self.assertEqual((xml.tests, xml.failures, xml.errors), (3, 2, 0))
        self.assertEqual([c.is_passed for c in cases.values()], [True, False, False])
        crash = cases["b.c/<b>|"]
        self.assertEqual((crash.classname.count("."), crash.result[0].type), (1, "RE"))
        self.assertIn("<img src=x> [a](http://a.invalid) ]]> &", crash.result[0].text)

    def test_csv_has_a_row_for_each_case(self):
        rows = csv.DictReader(self.report("csv", "judge", "solution.sh").decode().splitlines())
        self.assertEqual([row["verdict"] for row in rows], ["AC", "WA", "RE"])

    def test_markdown_keeps_output_as_text(self):
        markdown = self.report("markdown", "judge", "solution.sh").decode()
        unsafe = cmarkgfm.cmark.Options.CMARK_OPT_UNSAFE
        html = cmarkgfm.github_flavored_markdown_to_html(markdown, options=unsafe)
        self.assertIn("<td><code>b.c/&lt;b&gt;|</code></td>", html)
        self.assertIn("&lt;img src=x&gt;", html)
        self.assertEqual({"img", "a", "b"} & set(Tags(html).names), set())

    def test_every_kind_of_result_fits_the_schema(self):
        schema = validator("result.schema.json")
        judge = ["judge", "solution.sh"]
        self.write("base.json", self.report("json", *judge).decode())
        self.write("class/sample-a.sh", PROGRAM)
        self.write("zero.sh", "echo 0\n")
        self.write("broken.c", "int main(")
        self.write("set/judge.toml", "format = 1\nproblems = ['a']\n")
        self.write("set/a/judge.toml", "format = 1\n")
        self.write("set/a/cases/1.in", "pass\n")
        self.write("set/a/cases/1.ans", "ok\n")
        expenses = ["-p", str(ROOT / "examples/expenses")]
        commands = [
            [*judge, "--baseline", "base.json", "--repeat", "2", "--shard", "1/2"],
            ["judge", "broken.c"],
            ["judge", "zero.sh", "-p", str(ROOT)],
            ["stress", "zero.sh", "--seed", "1", "-p", str(ROOT)],
            [*judge, "-p", "set"],
            ["verify", *expenses],
            ["grade", "class", "--out", "graded", "--sandbox", "off"],
            [*judge, "--bless"],
        ]
        results = [json.loads(self.report("json", *command)) for command in commands]
        for result in results:
            schema.validate(result)
        kinds = {result["kind"] for result in results}
        self.assertEqual(kinds, set(schema.schema["properties"]["kind"]["enum"]))
        self.assertFalse(schema.is_valid(results[0] | {"verdict": "FINE"}))

    def test_every_judge_toml_fits_the_schema(self):
        schema = validator("judge-toml.schema.json")
        for path in [ROOT / "judge.toml", *ROOT.glob("examples/*/judge.toml")]:
            schema.validate(tomllib.loads(path.read_text()))
        self.assertFalse(schema.is_valid({"format": 1, "limit": {}}))

    def check_recipe(self, judge, report, index, count):
        """Runs a recipe's own commands, on a right program and then on a wrong one."""
        for output, code in [("ok", 0), ("no", 1)]:
            self.write("solution.py", f"print({output!r})\n")
            for shard in "1234":
                self.run_here(["bash", "-ec", judge], [0], **{index: shard, count: "4"})
            self.run_here(["bash", "-ec", report], [code])
        (self.folder / "shard-2.json").unlink()
        self.run_here(["bash", "-ec", report], [2])

    def test_the_github_recipe_works(self):
        jobs = yaml.safe_load((ROOT / "examples/ci/github.yml").read_text())["jobs"]
        [judge], [report] = (
            [step["run"] for step in jobs[job]["steps"] if "run" in step]
            for job in ("judge", "report")
        )
        (self.folder / "minos").symlink_to(MINOS)
        self.check_recipe(judge, report, "SHARD", "SHARDS")

    def test_the_action_installs_a_release_and_runs_it(self):
        install, run = (
            ["bash", "-eo", "pipefail", "-c", step["run"]]
            for step in yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
        )
        release = self.folder / "owner/minos/releases/download/v1.2.3"
        release.mkdir(parents=True)
        name = f"minos-{os.uname().machine}-linux.tar.gz"
        with tarfile.open(release / name, "w:gz", compresslevel=1) as archive:
            archive.add(MINOS, "minos")
        runner = {
            "RUNNER_TEMP": str(self.folder),
            "GITHUB_PATH": str(self.folder / "path"),
            "GITHUB_SERVER_URL": self.folder.as_uri(),
            "REPOSITORY": "owner/minos",
        }
        self.run_here(install, [2], **runner, REF="v9.9.9")
        self.run_here(install, [0], **runner, REF="v1.2.3")
        runner["PATH"] = (self.folder / "path").read_text().strip() + ":/usr/bin:/bin"
        for args, code in [("judge -- sh -c 'echo ok'", 0), ("judge -- echo $(touch ran)", 1)]:
            self.run_here(run, [code], **runner, ARGS=args)
        self.assertFalse((self.folder / "ran").exists())

    def test_the_gitlab_recipe_works(self):
        jobs = yaml.safe_load((ROOT / "examples/ci/gitlab.yml").read_text())
        [judge], [report] = jobs["judge"]["script"], jobs["report"]["script"]
        (self.folder / "tools/bin").mkdir(parents=True)
        (self.folder / "tools/bin/minos").symlink_to(MINOS)
        self.check_recipe(judge, report, "CI_NODE_INDEX", "CI_NODE_TOTAL")


if __name__ == "__main__":
    unittest.main()
