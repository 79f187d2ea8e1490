import json
import subprocess
import sys

import pytest

from mdmem.text import fast_json


@pytest.mark.parametrize(
    "value", [{"a": [1, -2.5, None, True], "中": '\ud800"\n😀'}, [], "", 10**30, float("inf")]
)
def test_it_agrees_with_json(value):
    assert fast_json.dumps(value) == json.dumps(value)
    assert fast_json.loads(f" {json.dumps(value, indent=2, ensure_ascii=False)}\r\n") == value


def test_a_python_that_was_not_tried_never_calls_the_accelerator_directly():
    script = """
import _json, json, sys
sys.version_info = (3, 99, 0)
del _json.make_scanner, _json.make_encoder
from mdmem.text import fast_json
assert fast_json.loads('{"a": "\\n"}') == {"a": "\\n"}
assert fast_json.dumps({"a": [1]}) == '{"a": [1]}'
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_bad_input_is_a_value_error_in_a_process_that_never_loads_re():
    script = """
import sys
from mdmem.text import fast_json
had_re = "re" in sys.modules
fast_json.loads(fast_json.dumps({"a": 1}))
assert had_re or "re" not in sys.modules
for text in ["", '{"a": ', '{"a" 1}', '"open', "{} {}", "[1,]"]:
    try:
        fast_json.loads(text)
    except ValueError:
        continue
    sys.exit(text or "empty")
"""
    subprocess.run([sys.executable, "-c", script], check=True)
