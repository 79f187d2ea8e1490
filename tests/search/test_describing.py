def test_show_lists_the_words_that_set_a_memory_apart(project):
    project.write("m", "The service retries webhooks with jitter.")
    for number in range(3):
        project.write(f"other-{number}", "The service retries requests.")

    assert project.json("show", "m")["distinctive_words"][:2] == ["webhooks", "jitter"]


def test_add_suggests_existing_tags_that_fit(project, store):
    project.write("a", "Stripe webhooks are retried for three days.", tags="payments")
    project.write("b", "Icons are inlined.", tags="frontend")
    project.write("c", "Keys live for an hour.", tags="cache")

    added = store.add("Stripe webhooks must never be served from a cache.")

    assert added.suggested_tags == ["cache", "payments"]
    assert added.memory.tags == []
