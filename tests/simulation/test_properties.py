from hypothesis import given
from hypothesis import strategies as st

from contextlab.simulation import Session
from contextlab.story import shop

TOKENS = st.integers(0, 20_000) | st.integers(0, 400_000)
MODELS = st.sampled_from(["opus", "haiku", "claude-sonnet-4-6"])
STORIES = st.lists(
    st.tuples(st.just("ask"), st.just("Go on"), TOKENS)
    | st.tuples(st.just("read"), st.sampled_from(["api/a.py", "web/b.ts"]), TOKENS)
    | st.tuples(st.just("work"), st.integers(0, 40))
    | st.tuples(st.just("wait"), st.integers(0, 130))
    | st.tuples(st.just("switch_model"), MODELS)
    | st.tuples(st.just("connect"), st.just("jira"), st.integers(1, 50))
    | st.sampled_from([("compact",), ("clear",), ("resume",), ("use_skill", "deploy"), ("background",)])
    | st.sampled_from([("btw",), ("effort", "low"), ("effort", "max")]),
    min_size=5,
    max_size=25,
)
OPTIONS = st.fixed_dictionaries(
    {
        "model": MODELS,
        "window": st.sampled_from([None, "100k", "1M"]),
        "policy": st.sampled_from(["summary", "sliding"]),
        "version": st.sampled_from([None, "2.1.311"]),
    }
)


def play(story, **options):
    session = Session(project=shop(), **options)
    for verb, *arguments in story:
        getattr(session, verb)(*arguments)
    return session


@given(STORIES, OPTIONS)
def test_tokens_add_up(story, options):
    session = play(story, **options)
    assert session.context.tokens == sum(block.tokens for block in session.context)
    for row in session.ledger:
        parts = (row.uncached_tokens, row.cache_read_tokens, row.cache_write_tokens)
        assert min(parts) >= 0
        assert sum(parts) == sum(row.category_tokens) == row.context_tokens


@given(STORIES, OPTIONS)
def test_no_request_above_the_models_limit_is_billed(story, options):
    session = play([*story, ("switch_model", "claude-sonnet-4-6"), ("ask", "", 200_001)], **options)
    assert session.stopped
    for row in session.ledger:
        assert row.context_tokens <= (200_000 if row.model == "Sonnet 4.6" else 1_000_000)


@given(STORIES, OPTIONS)
def test_a_longer_lifetime_never_lowers_cache_reads(story, options):
    short, long = (play(story, cache_minutes=m, idle_compaction=False, **options).ledger for m in (5, 60))
    for before, after in zip(short, long, strict=True):
        assert after.cache_read_tokens >= before.cache_read_tokens


@given(STORIES, OPTIONS)
def test_a_branch_goes_on_exactly_as_its_original_would(story, options):
    branch = play(story[:3], **options).branch()
    for verb, *arguments in story[3:]:
        getattr(branch, verb)(*arguments)
    assert branch.ledger.rows == play(story, **options).ledger.rows
