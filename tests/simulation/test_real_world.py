import pytest
from calibrate import calibrate
from genai_prices import Usage, calc_price
from request_table import read_sessions

from contextlab.simulation.facts import client
from contextlab.simulation.models import priced_models
from contextlab.simulation.real import real_sessions

# genai-prices lacks the first, and rounds the cache write of the second.
UNCOMPARED = ("claude-mythos-5", "claude-3-haiku")


def test_simulated_cost_follows_the_public_sessions(reference):
    result = calibrate(read_sessions(reference / "transcripts" / "requests.csv.xz"))
    assert result.sessions > 300
    assert result.median_error <= 0.03


def test_simulated_cost_follows_the_sessions_that_the_lessons_show():
    assert calibrate(real_sessions().values()).median_error <= 0.03


@pytest.mark.parametrize(
    "model", [m for m in priced_models().values() if m.id not in UNCOMPARED], ids=lambda model: model.id
)
@pytest.mark.parametrize("read", [20_000, 150_000, 250_000])
def test_prices_agree_with_genai_prices(model, read):
    usage = Usage(
        input_tokens=read + 4_000, cache_read_tokens=read, cache_write_tokens=3_000, output_tokens=700
    )
    theirs = calc_price(usage, model.id, provider_id="anthropic")
    ours = sum(model.price(1_000, read, 3_000, 700, client().short_write_factor))
    assert ours == pytest.approx(float(theirs.total_price))
