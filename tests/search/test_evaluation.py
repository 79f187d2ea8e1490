import pytest


@pytest.fixture
def queries(project):
    project.write("vitest", "Unit tests run on Vitest.")
    project.write("cents", "Prices are integers in cents.")
    lines = [
        '{"query": "test runner", "expect": ["vitest"]}',
        "",
        '{"query": "helm chart", "expect": "cents"}',
    ]
    return project.write_file("queries.jsonl", "\ufeff" + "\r\n".join(lines))


def test_eval_prints_recall_mrr_and_each_miss(project, queries):
    printed = project.run("eval", queries, "--min-recall", "0.5").stdout

    assert "queries.jsonl:3: helm chart\n  missed cents" in printed
    assert "2 queries: recall@5 0.500, MRR 0.500" in printed


@pytest.mark.parametrize("flag", ["--min-recall", "--min-mrr"])
def test_eval_fails_below_the_floor(project, queries, flag):
    assert "below 0.6" in project.run("eval", queries, flag, "0.6", status=1).stderr


def test_an_id_that_is_gone_is_a_miss_that_says_so(project, queries):
    (project.folder / "vitest.md").unlink()

    assert "vitest (no such memory)" in project.run("eval", queries).stdout


def test_a_bad_line_is_named(project):
    path = project.write_file("queries.jsonl", '{"query": "a", "expect": "b"}\n{"query": "a"}\n')

    assert "queries.jsonl:2: write each line like" in project.run("eval", path, status=1).stderr
