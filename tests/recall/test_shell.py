import os

import pytest

from mdmem.recall.shell import places


@pytest.mark.parametrize(
    ("command", "written"),
    [
        ("echo x > new.txt", ["new.txt"]),
        ("echo x>>'my notes.txt' 2>err.log", ["my notes.txt", "err.log"]),
        ("make &> out.log; : >| empty", ["out.log", "empty"]),
        ("make >/dev/null 2>&1 && echo 'a > b' >&2", []),
        ("cat > src/new.py <<'EOF'\nif a > b:\n    rm c\nEOF", ["src/new.py"]),
        ("cat <<-EOF >> a.py\n\tx > y\n\tEOF\ntouch done", ["a.py", "done"]),
        ("grep x <<< word\necho > after", ["after"]),
        ("make | sudo tee -a one two", ["one", "two"]),
        ("sed -i.bak -e 's/a/b/' a.py src/*.py", ["a.py", "src/b.py"]),
        ("sed -n 1,5p a.py", []),
        ("perl -0pi -e 's/a/b/' a.py", ["a.py"]),
        ("perl -Mstrict a.py", []),
        ("cp -r a.py copy.py", ["copy.py"]),
        ("cp a.py src/", ["src/a.py"]),
        ("git mv a.py src", ["a.py", "src/a.py"]),
        ("install -m 755 a.py bin/a", ["bin/a"]),
        ("cd src && rm -f b.py", ["src/b.py"]),
        ("mkdir -p db/new && cd db/new && touch a.sql", ["db/new/a.sql"]),
        ("bash -c 'date > stamp'", ["stamp"]),
        ("curl -sL example.test -o data.json; dd if=a.py of=image", ["data.json", "image"]),
        ("Set-Content -Path a.py -Value text", ["a.py"]),
        ('echo x > "$OUT/file"', []),
    ],
)
def test_the_files_that_a_command_writes(project, command, written):
    project.write_file("a.py", "")
    project.write_file("src/b.py", "")

    found = places(command, str(project.root)).written

    relative = [os.path.relpath(path, project.root) for path in found]
    assert relative == list(map(os.path.normpath, written))


def test_a_file_that_the_shell_writes_brings_its_memories(project, store):
    project.write("auth", "Sessions are signed with rotating keys.", paths="src/auth/")

    assert "[auth]" in store.context(command="echo x | tee src/auth/new.py").text
