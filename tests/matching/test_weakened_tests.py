"""Each language's way to switch a test off or to declare one is noticed in a diff."""

from types import SimpleNamespace

import pytest

from git_provenance.matching.weakened_tests import weakened_test_files

SKIPS = """@pytest.mark.skipif(WINDOWS)|@pytest.mark.xfail|@unittest.expectedFailure|@Disabled|@Ignore|#[ignore]
[Explicit]|[Fact(Skip = "slow")]|pytestmark = pytest.mark.skip|self.skipTest("slow")|t.SkipNow()|it.only("adds")
test.todo("adds")|test.fixme("adds")|xit("adds")|xtest("adds")|xdescribe("tax")|xcontext "tax" do|pending "slow"
$this->markTestSkipped();|$this->markTestIncomplete();|GTEST_SKIP();"""
TESTS = """def test_tax():|func TestTax(t *testing.T) {|#[tokio::test]|@Test|[Fact]|[Theory]|it("adds", () => {
it "adds" do|public function testTax()|TEST_F(Tax, Adds) {"""


def change(added=(), removed=()):
    return SimpleNamespace(files={"tax": SimpleNamespace(added=dict(enumerate(added)), removed=removed)})


@pytest.mark.parametrize("line", SKIPS.replace("\n", "|").split("|"))
def test_a_new_skip_is_noticed(line):
    assert weakened_test_files(change(added=[line]))["tests-skipped"] == ["tax"]


@pytest.mark.parametrize("line", TESTS.replace("\n", "|").split("|"))
def test_a_deleted_test_is_noticed(line):
    assert weakened_test_files(change(removed=[line]))["tests-deleted"] == ["tax"]
