"""A status line: your context against the point where it compacts, the cache, and your quota.

    context 212k, compacts at 367k | cache warm until 14:32 | 5 hours 41% | week 12%

Copy this file to ~/.claude/status_line.py, and add to ~/.claude/settings.json:

    {"statusLine": {"type": "command", "command": "python3 ~/.claude/status_line.py"}}

To undo: remove that setting, then the file. It only reads, and it costs no tokens.
"""

import contextlib
import json
import os
import re
import sys
import time
from pathlib import Path


def field(data, *keys):
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def settings_files(status):
    project = Path(field(status, "workspace", "project_dir") or ".", ".claude")
    user = Path(os.getenv("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    for path in (project / "settings.local.json", project / "settings.json", user / "settings.json"):
        with contextlib.suppress(OSError, ValueError):
            yield json.loads(path.read_text(encoding="utf-8-sig"))


def is_on(name):
    return os.getenv(name, "").strip().lower() in ("1", "true", "yes", "on")


def compaction(status, tokens, limit):
    files, model = list(settings_files(status)), (field(status, "model", "id") or "").replace("[1m]", "")
    switches = [on for file in files if (on := field(file, "autoCompactEnabled")) is not None]
    if is_on("DISABLE_COMPACT") or is_on("DISABLE_AUTO_COMPACT") or switches[:1] == [False]:
        return f"stops at {limit / 1000:.0f}k"
    release = [int(part) for part in re.findall(r"\d+", status.get("version") or "9")]
    typed = re.match(r"\d*\.?\d+", os.getenv("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", ""))
    percent = float(typed[0]) if typed and float(typed[0]) <= 100 else 0
    default = limit if percent or re.search(r"-4-[56]", model) or release < [2, 1, 334] else 400_000
    sizes = []
    if typed := re.fullmatch(r"(\d+\.?\d*)([km]?)", os.getenv("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "").lower()):
        sizes.append(max(float(typed[1]) * {"": 1, "k": 1e3, "m": 1e6}[typed[2]], 100_000))
    for file in files:
        own = field(file, "modelSettings", model, "autoCompactWindow")
        sizes += [default if own == "auto" else own, field(file, "autoCompactWindow")]
    window = min(next((n for n in sizes if isinstance(n, (int, float)) and n >= 100_000), default), limit)
    # The --autocompact flag and your plan's default cannot be read here, but they show in the percentage.
    used, about = field(status, "context_window", "used_percentage"), ""
    if release >= [2, 1, 336] and used and used < 100 and abs(100 * tokens / window - used) > 0.6:
        window, about = min(max(round(100 * tokens / used, -4), 100_000), limit), "about "
    trigger = min(window - 33_000, (window - 20_000) * (percent or 100) / 100)
    return f"compacts at {about}{trigger / 1000:.0f}k"


def parts(status):
    usage = field(status, "context_window", "current_usage") or {}
    tokens = sum(usage.get(f"{kind}input_tokens") or 0 for kind in ("", "cache_creation_", "cache_read_"))
    limit = field(status, "context_window", "context_window_size")
    context = f"context {tokens / 1000:.0f}k" if tokens else "context not counted yet"
    yield f"{context}, {compaction(status, tokens, limit)}" if limit else context
    if expires := field(status, "prompt_cache", "expires_at"):
        until = time.strftime("%H:%M", time.localtime(expires))
        yield f"cache warm until {until}" if expires > time.time() else "cache cold"
    for key, name in (("five_hour", "5 hours"), ("seven_day", "week")):
        if (used := field(status, "rate_limits", key, "used_percentage")) is not None:
            yield f"{name} {used:.0f}%"


if __name__ == "__main__":
    print(" | ".join(parts(json.load(sys.stdin.buffer))))
