import pytest

from mdmem.recall.prompt_recall import warming
from tests.hook.chat import Chat

DETAIL = "\n\n".join(
    f"Round {number} of the review went ahead, and the next option was to fix it and try again."
    for number in range(12)
)
NOTES = {
    "webhook": ("Stripe webhook retries double the invoice", "Key each charge by its event id."),
    "fonts": ("Android font scale breaks fixed-width menus", "Use rem for the toolbar's width."),
    "backup": ("Backups made on Windows fail to restore", "Zip entries need forward slashes."),
    "sync": ("Offline edits sync in order", "The queue replays them; a toolbar badge counts them."),
    "cache": ("快取憑證過期後要重新登入", "好的，這個問題繼續觀察。"),
    "tva": ("Les factures arrondissent la TVA par ligne", "Oui, on continue comme ça."),
}


@pytest.fixture
def notes(project):
    for id, (description, text) in NOTES.items():
        project.write(id, f"{text}\n\n{DETAIL}", description=description)


def tiers(context):
    return [memory.id for memory in context.memories], [memory.id for memory in context.pointers]


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("a customer got a double invoice after a stripe retry", "webhook"),
        ("缓存的凭证过期了怎么办", "cache"),
        ("pourquoi l'arrondi de la TVA est faux sur les factures ?", "tva"),
    ],
)
def test_a_note_that_is_clearly_about_the_prompt_comes_in_full(store, notes, prompt, expected):
    assert tiers(store.context(prompt))[0] == [expected]


def test_a_note_that_only_touches_the_prompt_gets_a_pointer(store, notes):
    prompt = "redesign the onboarding wizard with an animated mascot, and a badge in the toolbar"

    assert tiers(store.context(prompt)) == ([], ["sync"])


@pytest.mark.parametrize(
    "prompt",
    [
        "ok, go ahead and try the next option",
        "fix 2 and 3.1, then B",
        "好的，继续",
        "這個問題繼續看一下",
        "oui, vas-y, on continue comme ça",
        "translate the marketing site into Swedish",
    ],
)
def test_a_prompt_with_no_subject_or_another_one_gets_nothing(store, notes, prompt):
    assert store.context(prompt).text == ""


def test_notes_that_all_match_clearly_do_not_hide_each_other(project, store):
    for number in range(12):
        title = f"Checkout webhook timeout in region{'abcdefghijkl'[number] * 3}"
        project.write(f"m{number}", f"Cause {number * 'x'}.\n\n{DETAIL}", description=title)

    assert store.context("checkout webhook timeout").memories


@pytest.mark.parametrize(
    ("prompt", "note"),
    [
        ("pon un icono en la barra", "Los precios se guardan en un entero en la base de datos."),
        ("mets une icône dans la barre", "Les prix sont dans une colonne de la table."),
        ("setze das Symbol in die Leiste", "Die Preise sind in der Tabelle, das ist so."),
        ("добавь иконку на панель для меня", "Цены для магазина хранятся на сервере."),
        ("アイコンを追加してください", "価格は整数で保存してください"),
        ("아이콘을 추가해야 합니다", "가격을 정수로 저장해야 합니다"),
        ("เพิ่มไอคอนในแถบเมนู", "ราคาเก็บเป็นจำนวนเต็มในฐานข้อมูล"),
    ],
    ids=["es", "fr", "de", "ru", "ja", "ko", "th"],
)
def test_function_words_and_endings_are_no_evidence(project, store, prompt, note):
    project.write("m", note)
    assert store.context(prompt).text == ""

    project.write("same", prompt)
    assert tiers(store.context(prompt)) == (["same"], [])


@pytest.mark.parametrize(
    ("prompt", "reason"),
    [("please look at the stripe invoice", "invoice, stripe"), ("我的凭证过期了", "凭证过期")],
)
def test_the_reason_is_only_the_words_that_matched(project, store, notes, prompt, reason):
    Chat(project).say(prompt)

    words = store.recent()[0].reason.removeprefix("words: ")
    assert ", ".join(sorted(words.split(", "))) == reason


def test_warming_passes_over_a_note_that_went_meanwhile(project, store, notes):
    with store.session() as collection:
        steps = warming(collection)
        first = next(steps)
    gone = min(NOTES.keys() - {first})
    store.forget(gone)

    assert {first, *steps} == NOTES.keys() - {gone}
