# REQUIRES: chromium
# RUN: %python %s
"""The HTML report in a browser: it stands alone, and users' text stays text."""

import html
import json
import re

import harness
from assembly import program

MARKUP = "</script></title><img src=x id=injected onerror=alert(1)>'&amp;"
CODE = f"""
    .buffer x, vmem, size=4096, name="{MARKUP}", type="{MARKUP}", source="{MARKUP}"
    .buffer h, hbm, size=4096
    .buffer done, semaphores, size=4
    dma.vmem.hbm &x, &h / 32, 128, &done #0
    sem.wait &done, 128 #0
    vadd v0, v0, v0 #1
    print "{MARKUP}" #2
    .location 0, file="k.py", line=1, scope="{MARKUP}"
    .location 1, file="k.py", line=2, mark="{MARKUP}"
    .location 2, file="a'b<i>\\033[2J\\377", line=1
"""
PROBE = """<pre id=probe></pre><script>
const all = (selector) => [...document.querySelectorAll(selector)];
const chosen = () => all(".chosen").map((part) => part.textContent.trim());
const seen = { first: chosen(), injected: all("#injected, img, i").length };
all(".source [data-line]").find((row) => row.textContent.includes("add()")).click();
seen.second = chosen();
seen.pictures = all("svg").map((svg) => svg.getBBox().height > 50);
seen.title = document.title;
seen.requests = performance.getEntriesByType("resource").length;
seen.overflows = document.documentElement.scrollWidth > innerWidth;
probe.textContent = JSON.stringify(seen);
</script>"""

built = program(CODE)
folder = built.path.parent
(folder / "k.py").write_text(f"wait('{MARKUP}')\nadd()\n")
built.run(flags=["--report=page.html", "--report=r.txt", f"--report-title={MARKUP}"])
assert "\033" not in (folder / "r.txt").read_text()
page = (folder / "page.html").read_text()
assert not re.search(r"https?:|url\(|href", page)

(folder / "probe.html").write_text(page + PROBE)
browser = [
    "chromium",
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    f"--user-data-dir={folder / 'browser'}",
    "--window-size=600,800",
    "--dump-dom",
    (folder / "probe.html").as_uri(),
]
document = harness.run_tool(browser).stdout
seen = json.loads(html.unescape(re.search('<pre id="probe">(.*?)</pre>', document)[1]))
assert seen["injected"] == seen["requests"] == 0 and not seen["overflows"], seen
assert seen["title"] == f"{MARKUP} - Tile report"
assert seen["pictures"] == [True, True]
assert seen["first"][0].endswith(f"wait('{MARKUP}')"), seen
assert [text.split()[0] for text in seen["first"][1:]] == ["dma.vmem.hbm", "sem.wait"]
assert seen["second"][1:] == [f"vadd v0, v0, v0 {MARKUP};"], seen
