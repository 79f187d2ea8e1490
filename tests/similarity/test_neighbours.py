import random
import shlex

import pytest

from mdmem.similarity.neighbours import same_fact
from mdmem.text.folding import fold


@pytest.mark.parametrize(
    ("others", "stored", "restated"),
    [
        (
            ["红绿 黄蓝 黑白 紫灰", *["红 绿 黄 蓝 黑 白 紫 灰"] * 3],
            "红、绿 黄、蓝 黑、白 紫、灰",
            "红绿 黄蓝 黑白 紫灰。",
        ),
        (
            ["Do it now or then", "Redis", "Redis"],
            "Do it now or then: Redis",
            "do it now or then redis",
        ),
        ([], "The cat, the dog, the cow, the pig, the hen", "Cat, dog, cow, pig, hen"),
        ([], "Do it now.", "do it now"),
    ],
)
def test_a_restatement_is_found_whatever_else_the_store_holds(
    project, store, others, stored, restated
):
    for number, text in enumerate(others):
        project.write(f"other-{number}", f"{text} {'too' if text.isascii() else '等'}")
    project.write("stored", stored, tags="[misc]")

    assert store.add(restated).id == "stored"


def test_the_index_finds_just_what_comparing_every_fold_would(project, store):
    spellings = "use not it redis getUser re-run v1.5 20 C++ `x` 'q' don't café кэш 用 缓 存 的 🙂"
    words = spellings.split()
    gaps = [" ", "  ", ", ", "，", "。", "：", "\n", " the ", ""]
    rng = random.Random(1)

    def spelled(chosen):
        return "".join(rng.choice([w, w.capitalize()]) + rng.choice(gaps) for w in chosen)

    facts = [rng.choices(words, k=rng.randint(1, 4)) for _ in range(200)]
    for number, chosen in enumerate(facts):
        project.write(f"{number:03}", spelled(chosen))
    first_ids = {fold(m.text): m.id for m in sorted(store.list(), key=lambda m: m.id, reverse=True)}
    restatements = [spelled(chosen) for chosen in facts * 10]

    with store.session() as collection:
        found = [same_fact(collection, text, "team") for text in restatements]
    assert [memory and memory.id for memory in found] == [
        first_ids.get(fold(text)) for text in restatements
    ]
    assert sum(map(bool, found)) > 500


def test_the_suggested_command_keeps_what_a_private_memory_already_supersedes(project, store):
    reason = "The nightly export needs the extra time to finish on the largest tenants. " * 3
    project.write("limit", f"The request timeout is 30 seconds. {reason}")
    project.write("queue", "Jobs are queued in Redis.")
    text = f"The request timeout is 60 seconds. {reason}"
    added = store.add(text, scope="local", supersedes=["queue"])

    project.run(*shlex.split(added.neighbours[0].command)[1:])

    assert [memory.id for memory in store.list()] == [added.id]
