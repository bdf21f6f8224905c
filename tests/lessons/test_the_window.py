from contextlab.content.the_window import model


def test_only_the_nested_guide_is_cut_and_sooner_on_a_small_model():
    cut = {
        (path, lines, name)
        for path in ("CLAUDE.md", "api/CLAUDE.md")
        for lines in (500, 1_000, 3_000)
        for name in ("Opus 5.6", "Sonnet 4.6")
        if not model.guide_in(path, lines, name).has_last_rule
    }
    assert cut == {
        ("api/CLAUDE.md", *case)
        for case in [(1_000, "Sonnet 4.6"), (3_000, "Sonnet 4.6"), (3_000, "Opus 5.6")]
    }
