"""`verify --fix` leaves to a person whatever a new name might turn into nonsense."""

import pytest


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("docs/a.md will be kept under docs/old/.", None),
        ("docs/a.md belongs in `docs/old/` from March.", None),
        ("docs/a.md 以后放在 docs/old/ 下。", None),
        ("Delete docs/a.md after the release.", None),
        ("发布后删掉 docs/a.md。", None),
        ("Run `git mv docs/a.md attic` next.", None),
        ("Start with docs/a.md. Then archive docs/a.md.", None),
        ("cart.py is in src/.", None),
        ("Import it from @/util/cart.py.", None),
        ("Rename compute_total when there is time.", None),
        ("The plan is in docs/a.md, under docs/.", "The plan is in docs/old/a.md, under docs/."),
        ("See docs/a.md. Delete old rows daily.", "See docs/old/a.md. Delete old rows daily."),
        ("`delete_all` calls compute_total.", "`delete_all` calls sum_total."),
    ],
)
def test_only_what_keeps_its_sense_is_rewritten(project, store, text, wanted):
    project.write_file("docs/a.md", "The first plan.\n")
    project.write_file("src/util/cart.py", "CART = []\n")
    project.write_file("src/total.py", "def compute_total(items): ...\n")
    project.write("m", text)
    project.commit()
    for old, new in (("docs/a.md", "docs/old/a.md"), ("src/util/cart.py", "lib/basket.py")):
        project.write_file(new, (project.root / old).read_text(encoding="utf-8"))
        (project.root / old).unlink()
    project.write_file("src/total.py", "def sum_total(items): ...\n")
    project.commit()
    (item,) = store.review(["outdated"])

    fixed = store.verify_and_fix()

    assert store.get("m").text == (wanted or text)
    assert item.command == ("mdmem verify --fix team:m" if wanted else "mdmem edit team:m")
    assert (len(fixed.rewritten), len(fixed.stale)) == ((1, 0) if wanted else (0, 1))


def test_a_folder_follows_its_files_into_a_subfolder_of_its_new_place(project, store):
    project.write_file("src/game/loop.py", "TICK = 1\n")
    project.write("m", "The engine is in src/game/.")
    project.commit()
    for old, new in (("src/game", "packages/game"), ("packages/game", "packages/game/src")):
        (project.root / old / "loop.py").unlink()
        project.write_file(f"{new}/loop.py", "TICK = 1\n")
        project.commit()

    store.verify_and_fix()

    assert store.get("m").text == "The engine is in packages/game/src/."
