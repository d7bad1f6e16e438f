"""A draft whose commit exists is the only copy of its records."""

from harness import Claude, clock_ahead


def test_an_old_draft_that_cannot_be_stored_outlives_the_storing_of_another(hooked):
    session, blocked = Claude(hooked), hooked.block_folder(".git/provenance/slices")
    session.add_tax().commit("Add tax")
    session.add_discount().commit("Add a discount")
    blocked.unlink()
    second = hooked.trailers()[-1].split()[-1]
    blocked = hooked.block_folder(f".git/provenance/slices/{second[:2]}")

    assert hooked.run("show", "HEAD~", env=clock_ahead(40 * 86400)).stdout

    assert second in "".join(path.read_text() for path in hooked.path.glob(".git/provenance/drafts/*"))
    blocked.unlink()
    assert hooked.record()["id"] == second
