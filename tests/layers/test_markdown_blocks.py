"""The blocks of a message, each with its words as written and what it stands under."""

import pytest

from git_provenance.layers.markdown_blocks import Block, blocks

MESSAGE = """\
## Résumé

Two things changed:
1. The **rate** is in `tax.py`, see [the law](https://example.com/a_b)
   and <b>nothing</b> else
   - rounded once
2. Totals

> Quoted
> twice

| File | Why |
|---|---|
| `a.py` | 日本語 |

```python
# not a heading
```
**Trade-offs:**

None.
"""


def test_each_block_has_its_words_and_its_context():
    rate = "The rate is in `tax.py`, see [the law](https://example.com/a_b)\nand <b>nothing</b> else"
    assert blocks(MESSAGE) == (
        Block("heading", "Résumé", depth=2),
        Block("paragraph", "Two things changed:", "Résumé"),
        Block("item", rate, "Résumé", "Two things changed:", 1, "1"),
        Block("item", "rounded once", "Résumé", rate, 2),
        Block("item", "Totals", "Résumé", "Two things changed:", 1, "2"),
        Block("paragraph", "Quoted\ntwice", "Résumé"),
        Block("row", "`a.py` | 日本語", "Résumé", "File | Why"),
        Block("heading", "Trade-offs:", depth=7),
        Block("paragraph", "None.", "Trade-offs:"),
    )


@pytest.mark.parametrize(
    ("markdown", "texts"),
    [
        ("    Pasted with its indent\n\n    - and a list\n", ["Pasted with its indent", "and a list"]),
        ("<task>\n- inside a tag\n", ["<task>", "inside a tag"]),
        ("[note]: keep-this\n", ["[note]: keep-this"]),
        ("A line above a rule\n---\n", ["A line above a rule"]),
        ("From\r\nWindows\r\n", ["From\nWindows"]),
    ],
)
def test_what_commonmark_would_hide_or_promote_stays_text(markdown, texts):
    assert [block.text for block in blocks(markdown) if block.kind != "heading"] == texts


@pytest.mark.parametrize("nesting", ["> ", "- ", ">     "])
def test_deep_nesting_is_read(nesting):
    assert blocks(nesting * 4000 + "word")[-1].text.endswith("word")
