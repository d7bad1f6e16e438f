"""The HTML page, in a real Chromium."""

import re
import shutil

import pytest
from harness import github_token, random_text

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("Chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield (running := playwright.chromium.launch(executable_path=program, args=QUIET))
        running.close()


@pytest.fixture
def visit(browser, branch, tmp_path):
    """Opens the branch's page, and checks afterwards that it asked for nothing and broke no rule."""
    events, pages = [], []

    def opened(**options):
        (file := tmp_path / "review.html").write_text(branch.run("review", "--format", "html").stdout)
        pages.append(page := browser.new_page(**options))
        page.on("request", lambda request: request.url == file.as_uri() or events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.goto(file.as_uri())
        return page

    yield opened
    for page in pages:
        page.close()
    assert events == []


def hunk_of(page, path):
    hunk = page.locator("details", has=page.locator("summary", has_text=path)).locator(".hunk")
    return hunk.locator("table"), hunk.locator("aside")


def test_the_reasons_stand_beside_their_hunk(visit):
    page = visit(viewport={"width": 1280, "height": 800})
    code, why = hunk_of(page, "shop/tax.py")
    assert "Add sales tax" in why.inner_text() and "round once" in why.inner_text()
    assert code.locator("tr.agent").count() >= 3
    assert why.bounding_box()["x"] >= code.bounding_box()["x"] + code.bounding_box()["width"]
    assert "above 50 percent" in hunk_of(page, "shop/limits.py")[1].inner_text()
    assert "above 50 percent" not in hunk_of(page, "shop/discount.py")[1].inner_text()
    steps = page.locator("article", has_text="Add discounts").locator(".step b").all_inner_texts()
    assert steps == ["prompt", "edit", "✓ passed", "prompt", "edit"]
    page.locator("#attention a").first.click()
    assert "Add shipping" in page.locator(":target h2").inner_text()


def test_light_dark_and_narrow(visit):
    page = visit(viewport={"width": 380, "height": 700})
    brightness = "Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])"
    assert page.evaluate(brightness) > 200
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(brightness) < 50
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_markup_in_a_note_or_a_diff_is_only_text(branch, put_note, visit):
    markup = '"></style><script>document.title="ran"</script><img src="x.png">'
    put_note(branch, "HEAD~4", branch.record("HEAD~4") | {"intent": {"goal": {"text": f"{markup} `{markup}`"}}})
    branch.write('<img src="y">.html', markup)
    branch.commit_all(markup)
    page = visit()
    assert page.locator("script, img").count() == 0 and page.title() == "Review of main..HEAD"
    assert markup in page.locator(".goal").first.inner_text()
    assert "default-src 'none'" in page.locator("meta[http-equiv]").get_attribute("content")


def test_the_record_is_enough_and_the_transcript_only_shows_when_asked(branch):
    rich = branch.run("review", "--format", "html").stdout
    assert "error exit</b> pytest -q" in rich and "marker-beyond" not in rich
    assert "marker-beyond" in branch.run("review", "--format", "html", "--transcript").stdout
    shutil.rmtree(branch.path / ".git" / "provenance")
    plain = branch.run("review", "--format", "html").stdout
    assert "error exit" not in plain and plain.count("<blockquote>") == rich.count("<blockquote>") == 4


def test_the_diff_holds_no_secrets(branch):
    token, password, key = github_token(), random_text(14), [random_text(64) for _ in range(4)]
    database = random_text(16)
    pem = "\n".join(["-----BEGIN RSA PRIVATE" + " KEY-----", *key, "-----END RSA PRIVATE" + " KEY-----"])
    branch.write(".env", f"DB={password}\n")
    branch.write("NOTES", f"Try {database} first\n")
    branch.write("shop/db.py", f'PASSWORD = "{database}"\n')
    branch.write("shop/é b.py", f'TOKEN = "{token}"\n')
    branch.write("shop/signing.py", f'KEY = """\n{pem}\n"""\nVISIBLE = 1\n')
    branch.git("mv", "shop/cart.py", "shop/basket.py")
    branch.commit_all()
    page = re.sub("</?span[^>]*>", "", branch.run("review", "--format", "html", "HEAD^!").stdout)
    assert not any(secret in page for secret in (token, password, database, *key))
    assert all(text in page for text in ("shop/é b.py", "VISIBLE = 1", "was shop/cart.py", "may hold secrets"))
