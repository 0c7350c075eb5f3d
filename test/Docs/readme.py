# RUN: env PYTHONPATH=%root/python TILE_CACHE_DIR=%t %python %s %root

"""The README's example is right, and the manual's links lead somewhere."""

import pathlib
import re
import sys

import jax
import numpy as np

root = pathlib.Path(sys.argv[1])

names = {}
exec(
    re.search(r"```python\n(.*?)```", (root / "README.md").read_text(), re.S)[1], names
)
q, k, v, y = (np.asarray(names[name], np.float32) for name in "qkvy")
np.testing.assert_allclose(y, jax.nn.softmax(q @ k.swapaxes(2, 3)) @ v, atol=0.05)


def get_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


broken = []
for page in [root / "README.md", *root.glob("docs/*.md")]:
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in get_anchors(target)):
            broken.append(f"{page.name}: {path}#{anchor}")
assert not broken, broken
