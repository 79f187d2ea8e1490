from mdmem.mcp import tools
from mdmem.recall.block import tokens_in


def test_a_memory_whose_file_is_gone_says_so_within_the_budget(project, store):
    file = project.write_file("src/cart.py", "")
    project.write("m", "Totals are rounded in src/cart.py.", pinned=True)
    project.commit()
    sound = store.context().text
    assert "outdated" not in sound

    file.unlink()
    project.commit()

    for text in (store.context().text, tools.pinned(store)):
        assert "(may be outdated: src/cart.py is gone) [m]" in text
    for budget in range(tokens_in(sound), tokens_in(sound) + 30, 5):
        assert tokens_in(store.context(budget=budget).text) <= budget


def test_a_private_memory_names_its_branch_until_that_is_merged(project, store):
    project.commit()
    project.git("checkout", "-qb", "queues")
    project.write_file("queue.py", "")
    project.commit()
    store.add("We queue jobs in Redis.", scope="local", pinned=True)
    assert "branch" not in store.context().text

    project.git("checkout", "-q", "main")
    assert "(from branch queues, which is not merged)" in store.context().text

    project.git("merge", "-q", "queues")
    assert "branch" not in store.context().text
