import os
from pathlib import Path

import pytest

from mdmem.files.settings import OPTIONS, Settings


def configure(project, team="", user=""):
    home = Path(os.environ["MDMEM_HOME"])
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text(user)
    project.write_file(".memory/config.toml", team)


def test_every_setting_is_described():
    assert [name.replace(".", "_") for name in OPTIONS] == list(Settings._fields[:-1])


def test_the_teams_settings_go_on_top_of_the_users(project, store):
    configure(project, "\ufeff[context]\r\nlimit = 3\r\n", "[context]\nlimit = 7\nbudget = 500\n")

    assert (store.settings.context_limit, store.settings.context_budget) == (3, 500)


@pytest.mark.parametrize(
    ("team", "user", "mode"),
    [("team", "off", "off"), ("team", "private", "private"), ("off", "team", "off")],
)
def test_the_narrower_capture_mode_counts(project, store, team, user, mode):
    configure(project, f'capture.mode = "{team}"', f'capture.mode = "{user}"')

    assert store.settings.capture_mode == mode


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[ranking]\nrecency = 7", "ranking.recency must be a number from 0 to 0.5"),
        ("[ranking]\nrecency = nan", "ranking.recency must be a number"),
        ("[ranking]\nhalflife_days = 7", "Did you mean half_life_days under [ranking]?"),
        ("[search]\nsynonyms = ['a', 'b']", "list of groups"),
        ("[ranking\n", "line 1"),
        ('[ranking]\nrecency = "0.2"', "without quotes"),
        ("[ranking]\rrecency =\xa00.2", r"'recency =\xa00.2'"),
        ("# 设置".encode("gbk"), "not UTF-8"),
    ],
)
def test_a_bad_setting_is_named_and_search_goes_on(project, content, cause):
    project.write("m", "cart")
    project.write_file(".memory/config.toml", content)

    done = project.run("search", "cart")

    assert "cart" in done.stdout
    assert "config.toml" in done.stderr
    assert cause in done.stderr


def test_an_unreadable_file_turns_capture_off(project, store):
    configure(project, user='[capture]\nmode = "off')

    assert store.settings.capture_mode == "off"
