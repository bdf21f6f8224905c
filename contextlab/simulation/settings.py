"""Claude Code's settings files, variables and flag, and the order in which they count."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from .errors import of_type, table_of
from .facts import Client

SCOPES = ("managed", "local", "project", "user")  # the first wins
Json = Mapping[str, Any]


@dataclass(frozen=True)
class Settings:
    """Each scope holds what its settings.json would; `env` is the shell, `flag` is --autocompact."""

    env: Mapping[str, str] = field(default_factory=dict)
    flag: str | None = None
    managed: Json = field(default_factory=dict)
    local: Json = field(default_factory=dict)
    project: Json = field(default_factory=dict)
    user: Json = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("env", *SCOPES):  # what stands inside is the client's to ignore
            table_of(name, getattr(self, name), object)
        if self.flag is not None:
            of_type("flag", self.flag, str)

    def files(self) -> Iterator[tuple[str, Json]]:
        return ((scope, getattr(self, scope)) for scope in SCOPES)

    def get(self, key: str, default: Any = None) -> Any:
        return next((file[key] for _, file in self.files() if key in file), default)

    def merged(self, key: str) -> dict[str, Any]:
        """A table, such as skillOverrides, across all scopes."""
        return {k: v for _, file in reversed(list(self.files())) for k, v in table(file, key).items()}

    def listed(self, key: str) -> list[str]:
        """A list, such as claudeMdExcludes, across all scopes."""
        lists = (file[key] for _, file in self.files() if isinstance(file.get(key), list | tuple))
        return [entry for found in lists for entry in found if isinstance(entry, str)]

    def variables(self, name: str) -> list[tuple[str, str]]:
        """Each scope that sets a variable, with its text, the winner first. The shell is "", and comes last."""
        places = [*((scope, table(file, "env")) for scope, file in self.files()), ("", self.env)]
        return [(scope, str(env[name])) for scope, env in places if name in env]

    def variable(self, name: str) -> str:
        return next((text for _, text in self.variables(name)), "")

    def without_variable(self, name: str) -> "Settings":
        def kept(env: Json) -> Json:
            return {key: text for key, text in env.items() if key != name}

        files: dict[str, Any] = {
            scope: {**file, "env": kept(table(file, "env"))} for scope, file in self.files()
        }
        return Settings(kept(self.env), self.flag, **files)

    def is_on(self, name: str) -> bool:
        return self.variable(name).strip().lower() in ("1", "true", "yes", "on")

    def is_off(self, name: str) -> bool:
        """Set to no, which is more than not being set."""
        return self.variable(name).strip().lower() in ("0", "false", "no", "off")

    def syncs(self, key: str) -> bool:
        """Any file but the project's can turn off what comes from claude.ai, and none can turn it on again."""
        return all(file.get(key) is not False for scope, file in self.files() if scope != "project")

    def cache_minutes(self, client: Client, *, subscription: bool, subagent: bool = False) -> int:
        short, long = client.short_cache_minutes, client.long_cache_minutes
        variable = "CLAUDE_CODE_SUBAGENT_PROMPT_CACHE_TTL" if subagent else "CLAUDE_CODE_PROMPT_CACHE_TTL"
        key = "subagentPromptCacheTtl" if subagent else "promptCacheTtl"
        if self.is_on("FORCE_PROMPT_CACHING_5M"):
            return short
        for chosen in (self.variable(variable).strip(), *(file.get(key) for _, file in self.files())):
            if chosen in ("5m", "1h"):
                return long if chosen == "1h" else short
        return long if self.is_on("ENABLE_PROMPT_CACHING_1H") or (subscription and not subagent) else short

    def idle_threshold_tokens(self, client: Client) -> int:
        moved = self.variable("CLAUDE_CODE_IDLE_COMPACT_MIN_TOKENS")
        return max(int(moved), client.idle_floor_tokens) if moved.isdecimal() else client.idle_min_tokens


def table(file: Json, key: str) -> Json:
    found = file.get(key)
    return found if isinstance(found, Mapping) else {}
