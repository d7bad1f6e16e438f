"""The manual holds together: its links lead somewhere, and the README lists every page."""

import re
from urllib.parse import unquote, urlsplit

import pytest
from harness import CHECKOUT
from markdown_it import MarkdownIt

README = CHECKOUT / "README.md"
MANUAL = sorted(CHECKOUT.glob("docs/*.md"))
PAGES = [README, *CHECKOUT.glob("CHANGELOG.md"), *MANUAL]


def parse(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def relative_links(tokens):
    """The addresses of links and images. Text that only looks like one, in code, is not among them."""
    spans = [span for token in tokens for span in token.children or []]
    addresses = [span.attrGet("href") or span.attrGet("src") for span in spans]
    return [address for address in addresses if address and not urlsplit(address).scheme]


def anchors(page):
    """The anchors that GitHub gives a page's headings. A repeated heading gets a number."""
    tokens, names, found = parse(page), [], set()
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            title = "".join(span.content for span in tokens[index + 1].children)
            name = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            found.add(f"{name}-{names.count(name)}" if name in names else name)
            names.append(name)
    return found


def target_of(page, link):
    path = unquote(urlsplit(link).path)
    return (page.parent / path).resolve() if path else page


def broken_links(page):
    broken = []
    for link in relative_links(parse(page)):
        target, anchor = target_of(page, link), unquote(urlsplit(link).fragment)
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target)):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    assert broken_links(page) == []


def test_a_missing_page_image_or_heading_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# Plain `git push`\n\n```sh\n# comment\n[code](code.md)\n```\n\n"
        "[a](#plain-git-push) [b](page.md#comment) [c](gone.md) ![d](gone.png) [e](https://example.com/#x)\n"
    )
    assert broken_links(page) == ["page.md#comment", "gone.md", "gone.png"]


def test_the_readmes_table_lists_every_page():
    tokens = parse(README)
    cells = [tokens[index + 1] for index, token in enumerate(tokens) if token.type == "td_open"]
    listed = {target_of(README, link) for link in relative_links(cells)}
    assert [page.name for page in MANUAL if page.resolve() not in listed] == []
