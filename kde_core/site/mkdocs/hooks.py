"""What the manual adds to Markdown. MkDocs calls the functions whose names begin with ``on_``.

A line that holds only a link to the page becomes a picture of what the link opens, and several such lines become a
gallery. The comment ``<!-- help: density -->`` becomes that command's help.
"""

import os
import re
import subprocess
import sys
from html import escape
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig

from kde_core.site.cache import digest
from kde_core.site.folders import write_folder
from kde_core.site.mkdocs.pictures import drawn

PAGE_LINK = r'\[(?P<text>[^\]\n]+)\]\(\.\./index\.html#(?P<fragment>[^)\s]+)(?: "(?P<figure>\w+)")?\)'
PICTURE_LINES = re.compile(rf"(?:^{PAGE_LINK}\n)+", re.MULTILINE)
HELP_MARK = re.compile(r"^<!-- help: (\w+) -->$", re.MULTILINE)
# The help must not depend on the terminal of whoever builds.
PLAIN_TERMINAL = {"COLUMNS": "96", "PYTHON_COLORS": "0", "PYTHONIOENCODING": "utf-8"}


def on_config(config: MkDocsConfig) -> None:
    """Leave out the site map, which would need the address of the host."""
    config.theme.static_templates.clear()


def on_page_markdown(markdown: str, config: MkDocsConfig, **_: Any) -> str:
    """Put in the pictures and the help. Links to the page become HTML, since MkDocs knows only its own files."""
    markdown = PICTURE_LINES.sub(lambda lines: _pictures(lines[0], Path(config.site_dir)), markdown)
    markdown = re.sub(PAGE_LINK, lambda link: _anchor(link["fragment"], link["text"]), markdown)
    return HELP_MARK.sub(lambda mark: _help(mark[1]), markdown)


def on_page_content(html: str, **_: Any) -> str:
    """Let a wide table or example scroll by itself, also from the keyboard."""
    html = html.replace("<table>", '<div class="scroller" tabindex="0"><table>')
    html = html.replace("</table>", "</table></div>")
    return html.replace("<pre>", '<pre tabindex="0">')


def _pictures(lines: str, site: Path) -> str:
    links = list(re.finditer(PAGE_LINK, lines))
    if len(links) == 1:
        return _figure(links[0], site, alone=True) + "\n"
    figures = [_figure(link, site, alone=False) for link in links]
    return f'<div class="gallery">{"".join(figures)}</div>\n'


def _figure(link: re.Match[str], site: Path, *, alone: bool) -> str:
    """Write a picture's file, and give its HTML. One that stands alone also quotes the page's finding."""
    picture = drawn(link["fragment"], link["figure"])
    name = f"pictures/{digest([link['fragment'], link['figure'] or ''])}.svg"
    write_folder(site, {name: picture.svg})
    image = f'<img src="{name}" alt="{escape(picture.description)}">'
    caption = escape(link["text"])
    if not alone:
        return _anchor(link["fragment"], f"{image}<span>{caption}</span>")
    if picture.finding:
        caption += f" The page says: <q>{escape(picture.finding)}</q>"
    opener = _anchor(link["fragment"], "Open this example.")
    return f"<figure>{_anchor(link['fragment'], image)}<figcaption>{caption} {opener}</figcaption></figure>"


def _anchor(fragment: str, content: str) -> str:
    return f'<a href="../index.html#{escape(fragment)}">{content}</a>'


def _help(command: str) -> str:
    line = [sys.executable, "-m", "kde_core", command, "--help"]
    text = subprocess.check_output(line, env=os.environ | PLAIN_TERMINAL, encoding="utf-8")
    summary = f"<summary><code>kde-core {command} --help</code></summary>"
    return f"<details>{summary}<pre><code>{escape(text)}</code></pre></details>"
