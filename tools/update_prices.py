"""Write data/prices.toml from the genai-prices package: every Claude model, at today's list price.

python tools/update_prices.py
"""

import datetime
import re
from decimal import Decimal
from typing import Any

from genai_prices import Usage, calc_price
from genai_prices.data import providers
from genai_prices.types import ModelInfo, TieredPrices

from contextlab.simulation.facts import DATA

FILE = DATA / "prices.toml"
_HEADER = """# Written by tools/update_prices.py from genai-prices (MIT, github.com/pydantic/genai-prices).
# US dollars per million tokens. `regional_factor` is what a regional cloud endpoint costs more.
"""
_PROVIDERS = {provider.id: provider for provider in providers}


def _plain(model_id: str) -> str:
    return re.sub(r"^regional\.anthropic\.|(-0|-latest|-\d{8})?(-v\d(:\d)?)?$", "", model_id)


def _base(price: Decimal | TieredPrices) -> float:
    return float(price.base if isinstance(price, TieredPrices) else price)


def _entry(model: ModelInfo) -> dict[str, Any] | None:
    prices: Any = model.get_prices(datetime.datetime.now(datetime.UTC))
    if not (model.name and prices.cache_read_mtok):
        return None  # too old for Claude Code
    entry = {
        "name": model.name.removeprefix("Claude "),
        "input_usd": _base(prices.input_mtok),
        "cache_read_usd": _base(prices.cache_read_mtok),
        "output_usd": _base(prices.output_mtok),
    }
    if isinstance(prices.input_mtok, TieredPrices):
        (above,), (output,) = prices.input_mtok.tiers, prices.output_mtok.tiers
        entry["surcharge_above_tokens"] = above.start
        entry["surcharge_factor"] = float(above.price / prices.input_mtok.base)
        entry["surcharge_output_factor"] = float(output.price / prices.output_mtok.base)
    for regional in _PROVIDERS["aws"].models:
        if regional.id.startswith("regional.") and _plain(regional.id) == _plain(model.id):
            reference = regional.id.replace("regional.", "us.")
            there = calc_price(Usage(input_tokens=1_000), reference, provider_id="aws").total_price
            entry["regional_factor"] = round(float(there) * 1_000 / _base(prices.input_mtok), 4)
    return entry


def prices_text() -> str:
    lines = [_HEADER]
    for model in _PROVIDERS["anthropic"].models:
        if entry := _entry(model):
            fields = (f"{key} = {value!r}".replace("'", '"') for key, value in entry.items())
            lines.append(f"{_plain(model.id)} = {{ {', '.join(fields)} }}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    FILE.write_text(prices_text(), encoding="utf-8")
