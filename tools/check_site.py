"""Fail if the rendered site lacks a page, or has a broken link, image, anchor or formula."""

import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

SITE = Path("_site").resolve()


class Page(HTMLParser):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.ids: set[str | None] = set()
        self.links: list[str] = []
        self.faults: list[str] = []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        found = dict(attrs)
        classes = (found.get("class") or "").split()
        self.ids.add(found.get("id"))
        self.links += [link for key in ("href", "src") if (link := found.get(key))]
        if tag in ("script", "link", "img") and "//" in (found.get("src") or found.get("href") or ""):
            self.faults.append("the page needs a network")
        if tag == "span" and "math" in classes:  # what pandoc leaves when it cannot make MathML
            self.faults.append("a formula was not converted")
        if {"cell-output-error", "cell-output-stderr"} & set(classes):
            self.faults.append("a cell shows an error or a warning")


def faults() -> list[str]:
    pages = {path: Page(path) for path in SITE.rglob("*.html")}
    found = [f"{path.relative_to(SITE)}: {fault}" for path, page in pages.items() for fault in page.faults]
    for notebook in Path("nbs").glob("**/[!.]*.ipynb"):
        page = SITE / notebook.with_suffix(".html")
        if ".ipynb_checkpoints" not in notebook.parts and page not in pages:
            found.append(f"{notebook}: no page")
    for path, page in pages.items():
        for link in (url for url in map(urlsplit, page.links) if not url.scheme and not url.netloc):
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            lost_anchor = link.fragment and target in pages and link.fragment not in pages[target].ids
            if not target.exists() or target.suffix == ".ipynb" or lost_anchor:
                found.append(f"{path.relative_to(SITE)}: broken link {link.geturl()}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or print("The site's pages and links are sound."))
