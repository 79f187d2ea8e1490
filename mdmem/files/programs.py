"""Finding a program to run. Windows would look in the current folder, which a clone fills."""

import os
import shutil


def find_program(name: str) -> str | None:
    file = f"{name}.exe" if os.name == "nt" else name
    places = (os.path.join(folder, file) for folder in os.get_exec_path() if os.path.isabs(folder))
    return next(filter(None, map(shutil.which, places)), None)
