import pytest

from mdmem.code import source


@pytest.mark.parametrize(
    ("path", "code", "is_held"),
    [
        ("a.py", "x = 1  # old_name", False),
        ("a.py", 'def f():\r\n    """Was\r\n    old_name."""', False),
        ("a.py", 'sql = """\nselect old_name\n"""', True),
        ("a.py", 'x = "a # b" + old_name // 2', True),
        ("a.py", "x = a // old_name", True),
        ("a.dart", "/// Sets [old_name].", False),
        ("a.ts", "/*\n old_name\n*/", False),
        ("a.ts", 'glob("src/*"); old_name(); /* b */', True),
        ("a.ts", "get(`https://x/${old_name}`)", True),
        ("a.ts", "class A { #old_name = 1 }", True),
        ("a.c", "#define old_name 1", True),
        ("a.rs", "fn f<'a>(x: &'a str) {} // old_name", False),
        ("a.sh", 'echo "$#" ${#old_name}', True),
        ("a.sql", "select 1 -- old_name", False),
        ("a.vue", "<!--\nold_name -->", False),
        ("a.c", "int 总额/* old_name */", False),
        ("a.bin", "\0old_name", False),
    ],
)
def test_comments_hold_no_names(path, code, is_held):
    assert ("old_name" in source.names_in(source.code_of(path, code.encode()))) == is_held


@pytest.mark.parametrize(
    ("new", "renamed_to"),
    [("def fetch_user(id): ...", "fetch_user"), ("def drop_table(id): ...", None), ("", None)],
)
def test_a_replacement_is_no_rename(new, renamed_to):
    old, names = b"def load_user(id): ...", source.Names(["load_user"])

    removed = source.removed_names("a.py", old, new.encode(), names)

    assert removed["load_user"].moved_to == renamed_to
