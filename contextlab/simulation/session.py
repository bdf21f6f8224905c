"""A Claude Code session, told as a story: each method is something that you or Claude do."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, Self, get_args

from . import compaction, facts, markup, startup
from .blocks import Block, Category, Fate, Role, prompt_block, reply_block, routine_block
from .cache import CacheKey, PromptCache
from .clauses import Topic
from .context import Context, tokens_of
from .engine import Engine, Stop
from .errors import InputError, of_type, one_of, refusal, texts, whole, within
from .fate import Forecast, Whereabouts, trace
from .ledger import EventKind, Kind, Ledger, Miss
from .loading import Item, Loads
from .models import find_model
from .parallel import MAX_AGENTS, MODEL_VARIABLE, Story, in_places, looping, most_at_once, together
from .project import Project
from .settings import Settings
from .summary import Labels, asked_for, edited_paths, summary_of
from .window import NO_COMPACTION, after_command, checked_window, resolve_window

Rewind = Literal["restore", "summarise from", "summarise up to"]
AgentKind = Literal["general", "Explore", "Plan"]
Effort = Literal["low", "medium", "high", "xhigh", "max"]
MAX_ROUNDS = 100_000


class Session(Engine):
    """Options after `project` are those of Engine: version, window, billing, cache_minutes and so on."""

    def __init__(self, model: str | None = None, project: Project | None = None, **options: Any) -> None:
        super().__init__(model, **options)
        self.project = Project() if project is None else of_type("project", project, Project)
        self.conversations: dict[str, list[Block]] = {}  # what /clear left for /resume
        self._name = self._effort = ""
        self._wants_fast = False
        self._dropped: list[Block] = []
        self._labels: Labels = {}
        self._gets_instructions = True
        self.context = self._loaded(self._hook_output("startup"))

    # Work: each of these sends a request.

    def ask(
        self, text: str = "", tokens: int | None = None, *, reply: str = "", reply_tokens: int | None = None
    ) -> None:
        """Send a prompt."""
        texts(text=text, reply=reply)
        prompt = prompt_block(self._size(text, tokens), text)
        self._turn(Kind.PROMPT, text or prompt.name, [prompt], reply, reply_tokens)

    def read(self, path: str, tokens: int | None = None) -> None:
        """Claude reads a file of the project, or any file of the given size."""
        texts(path=path)
        if tokens is None and path not in self.project.files:
            raise InputError(f"the project has no file {path!r}; give its size, as in tokens=2000")
        text = self.project.files.get(path, "")
        file = Block(path, Category.TOOL_OUTPUT, self._size(text, tokens), text, Fate.FILE, path)
        self._tool_round("Read", f"Read {path}", file, self._rules_for(path))

    def write(self, path: str, tokens: int | None = None) -> None:
        """Claude edits a file. By default that is a tool round of the usual size."""
        texts(path=path)
        self.label(path, "files")
        size = self._round_size(tokens)
        edit = Block(f"Edit of {path}", Category.TOOL_OUTPUT, size, path, path=path, role=Role.EDIT)
        self._tool_round("Edit", f"Edit {path}", edit, self._rules_for(path))

    def run(self, command: str, tokens: int | None = None, *, output: str = "") -> None:
        """Claude runs a command."""
        texts(command=command, output=output)
        self._tool_round(
            "Bash", command, Block(command, Category.TOOL_OUTPUT, self._size(output, tokens), output)
        )

    def work(self, rounds: int, tokens: int | None = None, *, reply: str = "") -> None:
        """Tool rounds with `tokens` of output each, by default as in real sessions. `reply` ends the last."""
        texts(reply=reply)
        tokens = self._round_size(tokens)
        for left in reversed(range(whole("rounds", rounds, 0, MAX_ROUNDS))):
            self._turn(Kind.TOOL_ROUND, "Tool round", [routine_block(tokens)], "" if left else reply)

    def use_skill(self, name: str) -> None:
        texts(name=name)
        bodies = {item.name[1:]: item for item in self.inventory() if item.fate is Fate.HEAD}
        body = bodies[one_of("skill", name.removeprefix("/"), bodies)]
        self._turn(Kind.TOOL_ROUND, body.name, [body.block(self.model)])

    def call(self, server: str, tool: str, tokens: int) -> None:
        """Claude calls an MCP tool. Its schema loads with the first call."""
        texts(tool=tool)
        name = f"{one_of('server', server, self.project.mcp_servers)}.{tool}"
        if whole("tokens", tokens) > self.client.mcp_warning_tokens:
            self._note(EventKind.LARGE_MCP_RESULT, f"{name}: {tokens:,} tokens")
        schema = Block(f"Schema of {name}", Category.MCP, facts.value("mcp_schema_tokens"), role=Role.SCHEMA)
        result = Block(name, Category.TOOL_OUTPUT, min(tokens, self.client.mcp_output_tokens))
        self._tool_round(
            f"mcp__{server}__{tool}", name, result, [] if schema in self.context.messages else [schema]
        )

    def plan(self, text: str, tokens: int | None = None) -> None:
        """Accept a plan from plan mode."""
        texts(text=text)
        plan = Block("Plan", Category.CHAT, self._size(text, tokens), text, Fate.RELOADED, role=Role.PLAN)
        self._turn(Kind.PROMPT, plan.name, [plan])

    def background(self, label: str = "Scheduled task", tokens: int = 50) -> None:
        """A request that goes out with nobody typing, and carries the whole conversation."""
        texts(label=label)
        self._turn(Kind.BACKGROUND, label, [Block(label, Category.CHAT, whole("tokens", tokens))])

    def btw(self, text: str = "", tokens: int | None = None, *, reply_tokens: int | None = None) -> None:
        """/btw: a side question. It is answered from the whole conversation, and adds nothing to it."""
        texts(text=text)
        question, output_tokens = prompt_block(self._size(text, tokens), text), self._reply_size(reply_tokens)
        conversation = self.context
        self.context = conversation.with_messages([*conversation.messages, question])
        self._bill(Kind.ASIDE, f"/btw {text}".rstrip(), output_tokens, self.assume.request_seconds)
        self.context = conversation

    @contextmanager
    def subagent(
        self,
        task: str,
        *,
        report: str = "",
        report_tokens: int = 1_000,
        kind: AgentKind = "general",
        model: str | None = None,
        window: int | str | None = None,
    ) -> Iterator["Session"]:
        """Work in a window and a cache of its own. Only the report comes back."""
        result = _report("Subagent report", report, report_tokens)
        agent = self._subagent(task, kind, model, window)
        agent.ask(task)
        yield agent
        self._take_reports([agent], result)

    @contextmanager
    def fork(self, task: str, *, report: str = "", report_tokens: int = 1_000) -> Iterator["Session"]:
        """A subagent that starts with the whole conversation, and reads it from this session's cache."""
        result = _report("Fork report", report, report_tokens)
        agent, requests = self._agent(task), len(self.ledger)
        agent.ask(task)
        self._keep_warm(requests)
        yield agent
        self._take_reports([agent], result)

    def fan_out(
        self,
        task: str,
        agents: int,
        rounds: int,
        tokens: int | None = None,
        *,
        at_once: int | None = None,
        kind: Literal[AgentKind, "fork"] = "general",
        model: str | None = None,
        report_tokens: int = 1_000,
        first_read_tokens: int = 0,
        shares_system: bool = True,
    ) -> None:
        """Subagents that work at the same time, each for `rounds` tool rounds. Their reports come back together."""
        texts(task=task)
        count = whole("agents", agents, 1, MAX_AGENTS)
        one_of("kind", kind, (*get_args(AgentKind), "fork"))
        if kind == "fork" and model not in (None, ""):
            raise refusal("model", model, "none: a fork always runs on the model of its parent")
        one_of("shares_system", shares_system, (True, False))
        first_read_tokens = whole("first_read_tokens", first_read_tokens)
        rounds, size = whole("rounds", rounds, 0, MAX_ROUNDS // count), self._round_size(tokens)
        usual = most_at_once(self.settings, self.client.version)
        places = whole("at_once", usual if at_once is None else at_once, 1)
        result = _report("Subagent reports" if count > 1 else "Subagent report", "", report_tokens)
        team: list[Session] = []

        def play(number: int, before: Engine | None) -> Story:
            before = before or self
            yield before
            name, requests = f"{task} ({number + 1})", len(self.ledger)
            agent = self._agent(name) if kind == "fork" else self._subagent(name, kind, model)
            agent.seconds, agent.locked_out_seconds = before.seconds, before.locked_out_seconds
            if shares_system and team and team[-1].cache.expires_at(agent._cache_key) >= agent._opens_at():
                agent.shared_tokens = tokens_of(agent.context.system)
            team.append(agent)
            agent.ask(task)
            agent.shared_tokens, agent._owed_reread_tokens = 0, first_read_tokens
            if kind == "fork":
                self._keep_warm(requests)
            for _ in range(rounds):
                yield agent
                agent.work(1, size)
            yield agent

        in_places(places, count, play)
        self._take_reports(team, result)

    def loop(self, text: str, minutes: float, hours: float) -> None:
        """/loop: for so many hours, a request goes out every so many minutes."""
        together(looping(self, text, minutes, hours))

    # Commands and the world outside.

    def wait(self, minutes: float = 0, *, hours: float = 0) -> None:
        self._pass_time_until(
            self.seconds + within("minutes", minutes, 0) * 60 + within("hours", hours, 0) * 3600
        )

    def edit(self, path: str, text: str) -> None:
        """Change a file on disk. What is already in the context stays as it was."""
        self.project = self.project.with_file(path, text)

    def label(self, text: str, topic: Topic) -> None:
        """Say what kind of thing a piece of text is, so that a clause about that kind can keep it."""
        self._labels = {**self._labels, of_type("text", text, str): one_of("topic", topic, get_args(Topic))}

    def compact(self, focus: str = "") -> None:
        """/compact, with an optional focus."""
        texts(focus=focus)
        if self.settings.is_on(NO_COMPACTION):
            self._note(EventKind.NOTHING_TO_COMPACT, f"{NO_COMPACTION} turns /compact off")
            return
        replies = sum(block.role is Role.REPLY for block in self.context.messages)
        if not replies:
            self._note(EventKind.NOTHING_TO_COMPACT)
            return
        self._start_afresh()
        self._compact("/compact", focus, slice(0, None) if replies == 1 else None)  # a lone reply is not kept

    def rewind(self, to: str, action: Rewind = "restore") -> None:
        """/rewind to the latest prompt that holds the text `to`."""
        texts(to=to)
        one_of("action", action, get_args(Rewind))
        messages = self.context.messages
        found = [i for i, block in enumerate(messages) if block.role is Role.PROMPT and to in block.text]
        if not found:
            prompts = ", ".join(repr(block.text) for block in messages if block.role is Role.PROMPT)
            raise InputError(f"no prompt in the context holds {to!r}; there are: {prompts or 'none'}")
        self._start_afresh()
        if action == "restore":
            self._note(EventKind.REWIND, to)
            self._replace(self.context.with_messages(messages[: found[-1]]), None)
        else:
            span = slice(found[-1], None) if action == "summarise from" else slice(0, found[-1])
            self._compact("/rewind", span=span)

    def rename(self, name: str) -> None:
        self._name = of_type("name", name, str)

    def clear(self, name: str = "") -> None:
        """/clear: no request. The old conversation stays for /resume, under `name`."""
        texts(name=name)
        self._name = name or self._name
        self._open(self._hook_output("clear"), EventKind.CLEAR, Miss.CLEAR)
        self._name = ""

    def resume(self, name: str = "") -> None:
        """/resume a conversation that was cleared, or with no name quit and come back to this one."""
        texts(name=name)
        messages = self.context.messages
        if name:
            messages = self.conversations[one_of("conversation", name, self.conversations)]
        self._open([*messages, *self._hook_output("resume")], EventKind.RESUME, Miss.RESUME)
        self._name = name or self._name

    def switch_model(self, model: str) -> None:
        self._use_model(of_type("model", model, str))
        self._note(EventKind.MODEL, self.model.name)

    def effort(self, level: Effort) -> None:
        """/effort. On older models each level has a cache of its own. Replies keep their size."""
        self._effort = one_of("level", level, get_args(Effort))
        self._choose_cache(Miss.EFFORT)
        self._note(EventKind.EFFORT, level)

    def fast(self, on: bool = True) -> None:
        """/fast. Only its first use breaks the cache."""
        if one_of("on", on, (True, False)) and not self._has_fast_mode():
            raise InputError(f"{self.model.name} has no fast mode; switch to Opus first")
        self._wants_fast = on
        self._choose_cache(Miss.FAST)
        self._note(EventKind.FAST, "on" if on else "off")

    def autocompact(self, size: int | str) -> None:
        """/autocompact. Like the client, it changes nothing when it cannot read the size."""
        if not isinstance(size, str):
            size = whole("size", size)
        changed = after_command(self.settings, str(size), self.model, self.client)
        self._note(EventKind.AUTOCOMPACT, f"{size} refused" if changed is self.settings else str(size))
        self.settings = changed
        self.window = resolve_window(self.model, changed, self.client)

    def connect(self, server: str, tools: int) -> None:
        """Add an MCP server in mid-session. With tool search, its names only join the conversation."""
        before, self.project = self.context, self.project.with_server(server, tools)
        if self.settings.variable("ENABLE_TOOL_SEARCH").strip().lower() in ("false", "0"):
            system = startup.system_layer(self.project, self.client)
            self._replace(Context(system, before.project, _without_tool_names(before.messages)), Miss.TOOLS)
        else:
            names = startup.system_layer(Project().with_server(server, tools), self.client)[-1]
            before.add(names._replace(role=Role.TOOL_NAMES))

    def upgrade(self, version: str) -> None:
        """Restart on another release of the client, and go on."""
        facts.release(version)
        self.client = facts.client(version)
        self.window = resolve_window(self.model, self.settings, self.client)
        self._replace(self._loaded(self.context.messages), Miss.UPGRADE)

    # Looking at it.

    def sees(self, text: str) -> bool:
        """Would the next request carry this text?"""
        texts(text=text)
        return any(text in block.text for block in self.context)

    def fate(self, text: str) -> Whereabouts:
        """Where a piece of text stands, and its chance at the next compaction."""
        texts(text=text)
        on_disk = [item.block(self.model) for item in self.inventory()]
        messages = self.context.messages
        asked = asked_for(messages, self._guidance(""), self._labels)
        forecast = Forecast(self.branch()._reloaded(self._restore(messages)), asked)
        return trace(text, self.context, [*self._dropped, *on_disk], forecast, self.client)

    @property
    def summary(self) -> Block | None:
        """The newest summary in the context."""
        return next((block for block in reversed(self.context.messages) if block.role is Role.SUMMARY), None)

    def inventory(self) -> list[Item]:
        return startup.inventory(
            self.project, self.settings, self.client, self.window.limit_tokens, self.model
        )

    def branch(self) -> Self:
        """A copy of this moment, warm cache included, in which to try something else."""
        twin = copy.copy(self)
        twin.context = self.context.with_messages(self.context.messages)
        twin.cache, twin.meter = self.cache.copy(), copy.copy(self.meter)
        twin.cache.follow(self.context, twin.context)
        twin.ledger = Ledger(self.ledger.rows, self.ledger.events)
        twin.conversations, twin._dropped = dict(self.conversations), list(self._dropped)
        return twin

    def another_terminal(self) -> Self:
        """A new conversation with the same options and clock. It has its own ledger, and shares the quota."""
        other = self.branch()
        other.meter, other.ledger, other.cache = self.meter, Ledger(), PromptCache(self.cache.minutes)
        other._broken_by, other.locked_out_seconds = Miss.FIRST, 0
        other._start_afresh()
        other.conversations, other._dropped, other._name = {}, [], ""
        other.context = other._loaded(other._hook_output("startup"))
        return other

    def __repr__(self) -> str:
        state = f"{self.context.tokens:,} tokens in context, {len(self.ledger):,} requests"
        stop = f"\nStopped: {self.stopped}" if self.stopped else ""
        moment = f"{self.model.name} after {self.seconds / 60:,.0f} min"
        return f"{moment}: {state}, {self.ledger.cost_usd:.2f} USD{stop}"

    def _size(self, text: str, tokens: int | None) -> int:
        return self.model.tokens_in(text) if tokens is None else whole("tokens", tokens)

    def _round_size(self, tokens: int | None) -> int:
        usual = max(facts.value("growth_tokens") - self.assume.reply_tokens, 0)
        return whole("tokens", usual if tokens is None else tokens)

    def _reply_size(self, tokens: int | None) -> int:
        usual = self.assume.reply_tokens + self.assume.thinking_tokens
        return usual if tokens is None else whole("reply_tokens", tokens)

    def _agent(self, task: str) -> Self:
        texts(task=task)
        agent = self.branch()
        agent.ledger, agent.meter, agent.thread = self.ledger, self.meter, task
        agent.cache = self.cache.copy(
            self.settings.cache_minutes(self.client, subscription=False, subagent=True)
        )
        agent._chosen_cache_minutes = agent.cache.minutes
        agent._start_afresh()
        agent.stopped_by, agent.stopped = self.stopped_by, self.stopped
        return agent

    def _subagent(
        self, task: str, kind: AgentKind, model: str | None, window: int | str | None = None
    ) -> Self:
        agent = self._agent(task)
        agent.cache = PromptCache(agent.cache.minutes)
        agent._gets_instructions = one_of("kind", kind, get_args(AgentKind)) == "general"
        agent._broken_by = Miss.FIRST
        if model not in (None, ""):
            agent._use_model(of_type("model", model, str))
        elif kind == "general" and find_model(default := self.settings.variable(MODEL_VARIABLE)):
            agent._use_model(default)
        if window is not None:
            own = checked_window("window", window, self.client)
            if self.client.subagent_window and own < agent.window.tokens:
                agent.window = resolve_window(agent.model, Settings(flag=str(own)), self.client)
        agent.context = agent._loaded([])
        return agent

    def _keep_warm(self, request: int) -> None:
        """A fork's first request, if it went out, has read this session's cache and restarted its timer."""
        if len(self.ledger) > request:
            self.cache.refresh(self._cache_key, self.context, self.ledger[request].seconds)

    def _take_reports(self, agents: Sequence["Session"], report: Block) -> None:
        last = max(agents, key=lambda agent: agent.seconds)
        self.seconds, self.locked_out_seconds = last.seconds, last.locked_out_seconds
        self.project = last.project
        self._turn(Kind.TOOL_ROUND, report.name, [report._replace(tokens=report.tokens * len(agents))])

    def _has_fast_mode(self) -> bool:
        return not self.model.id.startswith(tuple(facts.value("no_fast_mode")))

    def _use_model(self, name: str) -> None:
        super()._use_model(name)
        self._choose_cache(Miss.MODEL)

    def _choose_cache(self, cause: Miss) -> None:
        self._is_fast = self._wants_fast and self._has_fast_mode()
        on_cloud = any(map(self.settings.is_on, ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX")))
        keeping = facts.value("effort_keeps_cache") + facts.value("effort_keeps_prefix")
        ignores_effort = self.model.id in keeping and not on_cloud
        effort = "" if ignores_effort else self._effort
        self._use_cache(CacheKey(self.model.id, effort, self._is_fast or self._cache_key.fast), cause)

    def _turn(
        self, kind: Kind, label: str, blocks: list[Block], reply: str = "", reply_tokens: int | None = None
    ) -> None:
        output_tokens = self._reply_size(reply_tokens)
        if kind is Kind.PROMPT and self.stopped_by is Stop.THRASHING:  # it ends the task, not the session
            self.stopped_by, self.stopped = None, ""
        if self.stopped:
            return
        for block in blocks:
            self.context.add(block)
        if self._send(kind, label, output_tokens):
            self.context.add(reply_block(output_tokens, reply))

    def _tool_round(self, tool: str, label: str, result: Block, extras: list[Block] | None = None) -> None:
        blocks = [result, *(extras or [])]
        for hook in self.project.hooks:
            if not hook.acts_on(tool, label):
                continue
            if hook.denies:
                self._note(EventKind.DENIED, label)
                text = hook.prints[: self.client.hook_output_characters]
                blocks = [Block("PreToolUse hook", Category.TOOL_OUTPUT, self._size(text, None), text)]
                break
            if hook.trims_to_tokens is not None:
                blocks[0] = result._replace(tokens=min(result.tokens, hook.trims_to_tokens))
        self._turn(Kind.TOOL_ROUND, label, blocks)

    def _rules_for(self, path: str) -> list[Block]:
        due = [item for item in self._waiting_for_touch if item.covers(path)]
        loaded = {block.path for block in self.context.messages if block.fate is Fate.ON_TOUCH} if due else ()
        return [item.block(self.model) for item in due if item.path not in loaded]

    def _hook_output(self, moment: str) -> list[Block]:
        return startup.hook_output(self.project, moment, self.model, self.client)

    def _loaded(self, messages: list[Block]) -> Context:
        """Read the project from disk again."""
        items = self.inventory()
        if not self._gets_instructions:
            items = [i for i in items if i.category is Category.SKILLS or i.loads is Loads.ON_TOUCH]
        self._waiting_for_touch = [item for item in items if item.loads is Loads.ON_TOUCH]
        system = startup.system_layer(self.project, self.client)
        return Context(system, startup.project_layer(items, self.model), _without_tool_names(messages))

    def _open(self, messages: list[Block], event: EventKind, cause: Miss) -> None:
        self.conversations[self._name or f"conversation {len(self.conversations) + 1}"] = (
            self.context.messages
        )
        self._note(event)
        self._start_afresh()
        self._replace(self._loaded(messages), cause)

    def _replace(self, context: Context, cause: Miss | None) -> None:
        self._dropped += [block for block in self.context.messages if block.text]
        super()._replace(context, cause)

    def _summary(self, summarised: list[Block], focus: str) -> Block:
        return summary_of(summarised, self._guidance(focus), self._labels, self.assume)

    def _guidance(self, focus: str) -> str:
        sections = (markup.section(block.text, "Compact Instructions") for block in self.context.project)
        return "\n".join([focus, *sections])

    def _restore(self, summarised: list[Block]) -> list[Block]:
        return [
            *compaction.restored_files(
                summarised, [*self.project.files, *edited_paths(summarised)], self.client
            ),
            *[block for block in summarised if block.role is Role.PLAN][-1:],
            *compaction.skill_heads(summarised, self.model, self.client),
            *self._hook_output("compact"),
        ]

    def _reloaded(self, messages: list[Block]) -> Context:
        fresh = self._loaded([])
        return Context(
            fresh.system,
            tuple(b for b in fresh.project if b.fate is not Fate.GONE),
            _without_tool_names(messages),
        )


def _report(name: str, text: str, tokens: int) -> Block:
    texts(report=text)
    return Block(name, Category.TOOL_OUTPUT, whole("report_tokens", tokens), text, role=Role.REPORT)


def _without_tool_names(messages: list[Block]) -> list[Block]:
    """For a system layer that was built anew, and so holds them."""
    return [block for block in messages if block.role is not Role.TOOL_NAMES]
