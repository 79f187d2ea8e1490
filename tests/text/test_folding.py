import pytest

from mdmem.text.folding import fold


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Use pnpm for installs.", "  use  pnpm\r\nfor installs!\n"),
        ("\ufeffRun the seed script first", "Run seed script first."),
        ("A cart holds an item", "The cart holds the item"),
        ("Use Redis, not Memcached.", "use redis not memcached"),
        ("NEVER call the API twice", "Never call the api twice"),
        ("THE SHOP NEEDS NODE 20", "The shop needs Node 20."),
        ("Don’t push", "Don't push"),
        ("Run the `make test`.", "run `make test`"),
        ("备注最多 200 个字。", "备注最多２００个字"),
        ("接口加 /admin 前缀，不要例外。", "接口加/admin前缀,不要例外"),
        ("用 Redis，不用 Memcached！", "用redis, 不用memcached"),
        ("cafe\u0301 opens", "café opens"),
    ],
)
def test_spacing_punctuation_articles_and_prose_case_are_folded(a, b):
    assert fold(a) == fold(b)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("node >= 18", "node <= 18"),
        ("x != 1", "x = 1"),
        ("Pass -v", "Pass -V"),
        ("Written in C++", "Written in C#"),
        ("Wait 1.5 s", "Wait 15 s"),
        ("Wait .5 s", "Wait 5 s"),
        ("Offset is -1", "Offset is 1"),
        ("Follow plan A", "Follow plan"),
        ("Plan A works", "Plan works"),
        ("Column a is unique", "Column is unique"),
        ("A depends on B", "Depends on B"),
        ("A few tests fail", "Few tests fail"),
        ("Set FOO_BAR", "Set foo_bar"),
        ("Read PATH first", "Read path first"),
        ("Call getUser", "Call getuser"),
        ("Open README.md", "Open readme.md"),
        ("Rename Button to button", "Rename button to Button"),
        ("Limit is 5 Mb", "Limit is 5 mb"),
        ("Import `User`", "Import `user`"),
        ('Join with ", "', 'Join with ","'),
        ("```\nif a:\n  b\nc\n```", "```\nif a:\n  b\n  c\n```"),
        ("We use Redis?", "We use Redis."),
        ("用缓存？", "用缓存。"),
        ("Run git add .", "Run git add"),
        ("Call save! in jobs", "Call save in jobs"),
        ("Ignore .env", "Ignore env"),
        ("忽略.env", "忽略env"),
        ("不，要重试", "不要重试"),
        ("Area is x²", "Area is x2"),
        ("The shop is now here", "The shop is nowhere"),
    ],
)
def test_anything_that_may_carry_meaning_is_kept(a, b):
    assert fold(a) != fold(b)


@pytest.mark.parametrize("unit", ["word ", "`", "“", " '", "字。", "\n\n    "])
def test_long_texts_that_differ_only_at_the_end_stay_apart(unit):
    text = unit * 20_000
    assert fold(f"{text} yes") != fold(f"{text} no")
