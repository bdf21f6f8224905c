"""`audit --summaries`: what each real summary still has, on the screen and nowhere else."""

import json
from pathlib import Path

import pytest

DATES = "Write all dates as ISO 8601, please."
PAYMENTS = "Never touch the payments table in this task."
REDIS = "Now move the sessions over to Redis."


class Chat:
    """A log whose rows link to their parents, as the client's do."""

    def __init__(self, log):
        self.log, self.last = log, None

    def add(self, row):
        row["parentUuid"], self.last = self.last, row["uuid"]
        return row

    def say(self, text, **fields):
        row = self.add(self.log.prompt(text, **fields))
        self.add(self.log.reply())
        return row

    def queue(self, text, **fields):
        return self.add(
            self.log.add("attachment", attachment={"type": "queued_command", "prompt": text, **fields})
        )

    def edit(self, path, fails=False):
        row = self.add(self.log.reply())
        row["message"]["content"] = [
            {"type": "tool_use", "id": path, "name": "Edit", "input": {"file_path": path}}
        ]
        result = {"type": "tool_result", "tool_use_id": path, "content": REDIS, "is_error": fails}
        self.add(self.log.prompt([result]))
        return row

    def compact(self, summary, **metadata):
        boundary = self.log.boundary(**metadata)
        boundary |= {"parentUuid": None, "logicalParentUuid": self.last}
        self.last = boundary["uuid"]
        self.add(self.log.rows[-1])["message"]["content"] = summary
        return boundary


@pytest.fixture
def chat(log):
    return Chat(log)


@pytest.fixture
def counts(figures):
    def run(*words):
        entries = figures(*words, "--summaries")["summaries"]
        assert all(
            list(e) == ["prompts", "prompts_kept", "earlier_prompts", "earlier_prompts_kept"] for e in entries
        )
        return [tuple(entry.values()) for entry in entries]

    return run


def two_compactions(chat):
    chat.say(DATES)
    chat.say(PAYMENTS)
    chat.compact(f'All user messages:\n - "{DATES.upper()}"\n - "{PAYMENTS}"')
    chat.say(REDIS)
    chat.compact(f"{PAYMENTS} The user wants ISO dates, and Redis for the sessions.")


def test_each_compaction_counts_the_new_and_the_earlier_prompts(chat, counts, figures):
    two_compactions(chat)
    assert counts(chat.log.save()) == [(2, 2, 0, 0), (1, 0, 2, 1)]
    assert "summaries" not in figures(chat.log.save())


@pytest.mark.parametrize(("words_kept", "kept"), [(11, 1), (10, 0)])
def test_kept_means_four_fifths_of_the_runs_of_four_words(chat, counts, words_kept, kept):
    words = [f"w{n}" for n in range(13)]
    chat.say(" ".join(words))
    chat.say("Only four words here")
    chat.compact(" ".join(words[:words_kept]))
    assert counts(chat.log.save()) == [(1, kept, 0, 0)]


def test_prompts_in_other_scripts_count(chat, counts):
    chat.say("日付はすべて国際形式で書いてください")
    chat.say("Größen bitte immer in Kilobyte angeben")
    chat.compact("「日付はすべて国際形式で書いてください」")
    assert counts(chat.log.save()) == [(2, 1, 0, 0)]


def test_only_what_the_user_typed_counts(chat, counts):
    chat.say(
        [
            {"type": "text", "text": f"<ide_opened_file>{REDIS}</ide_opened_file>"},
            {"type": "text", "text": DATES},
        ]
    )
    chat.queue(PAYMENTS, commandMode="prompt", origin={"kind": "human"})
    chat.queue(REDIS, commandMode="task-notification")
    chat.queue(REDIS, origin={"kind": "peer"})
    for fields in ({"isMeta": True}, {"planContent": REDIS}, {"origin": {"kind": "coordinator"}}):
        chat.say(REDIS, **fields)
    for tag in (
        "command-args",
        "local-command-stdout",
        "teammate-message",
        "task-notification",
        "bash-input",
    ):
        chat.say(f"<{tag}>{REDIS}</{tag}>")
    for opening in (
        "Stop hook feedback:",
        "Implement the following plan:",
        "[Request interrupted by user for tool use]",
    ):
        chat.say(f"{opening}\n{REDIS}")
    chat.log.prompt(REDIS, isSidechain=True)
    chat.edit("a.py")
    chat.compact(f"{DATES} {PAYMENTS}")
    assert counts(chat.log.save()) == [(2, 2, 0, 0)]


@pytest.mark.parametrize("to_the_start", [False, True])
def test_a_rewound_prompt_and_its_edits_do_not_count(chat, counts, audit, to_the_start):
    if not to_the_start:
        chat.say("Hello")
    fork = chat.last
    chat.say(REDIS)
    chat.edit("redis.py")
    chat.last = fork
    chat.say(DATES)
    chat.compact(DATES)
    assert counts(chat.log.save()) == [(1, 1, 0, 0)]
    assert "redis" not in audit(chat.log.save(), "--summaries")[1].lower()


@pytest.mark.parametrize("as_segment", [False, True])
def test_what_the_client_preserved_is_kept(chat, counts, as_segment):
    chat.say(DATES)
    head, tail = chat.say(PAYMENTS)["uuid"], chat.last
    segment = {"preservedSegment": {"headUuid": head, "tailUuid": tail}}
    chat.compact("Nothing", **segment if as_segment else {"preservedMessages": {"uuids": [head, tail]}})
    chat.last = tail  # some clients go on from the preserved rows
    chat.say(REDIS)
    chat.compact(REDIS)
    assert counts(chat.log.save()) == [(2, 1, 0, 0), (1, 1, 2, 0)]


def test_copied_history_counts_once_and_a_fork_knows_its_past(chat, counts, new_log):
    two_compactions(chat)
    chat.log.save()
    fork = Chat(new_log("a-fork"))
    fork.log.rows = [row | {"sessionId": "a-fork"} for row in chat.log.rows[4:]]
    fork.last, fork.log.seconds = chat.last, 100
    fork.say("And now please write the migration.")
    fork.compact(DATES)
    fork.log.save()
    assert counts("logs") == [(2, 2, 0, 0), (1, 0, 2, 1), (1, 0, 3, 1)]


def test_a_subagents_compaction_is_not_the_users(chat, counts, new_log):
    chat.say(DATES)
    agent = Chat(new_log(isSidechain=True, agentId="a"))
    two_compactions(agent)
    agent.log.save("logs/session-a/subagents/agent-a.jsonl")
    assert counts(chat.log.save()) == []


def test_a_prompt_that_mentions_a_tag_is_still_a_prompt(chat, counts):
    chat.say("Why is <system-reminder> in the log of our bot?")
    chat.compact("Why is <system-reminder> in the log of our bot?")
    assert counts(chat.log.save()) == [(1, 1, 0, 0)]


def test_a_clock_that_runs_backwards_does_not_change_the_order(chat, counts):
    chat.say(DATES)
    chat.compact(DATES)
    chat.log.wait(-60)
    chat.compact("Nothing")
    assert counts(chat.log.save()) == [(1, 1, 0, 0), (0, 0, 1, 0)]


def test_a_log_without_links_is_read_in_order(log, counts):
    log.prompt(DATES)
    log.reply()
    log.boundary()
    log.rows[-1]["message"]["content"] = DATES
    assert counts(log.save()) == [(1, 1, 0, 0)]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (1, [(2, 2, 0, 0), (1, 0, 2, 1)]),  # a reply
        (4, [(2, 2, 0, 0), (1, 0, 2, 1)]),  # a boundary
        (9, [(2, 2, 0, 0), (1, None, 2, None)]),  # a summary
    ],
)
def test_a_damaged_line_loses_nothing_else(chat, counts, audit, line, expected):
    two_compactions(chat)
    path, lines = chat.log.save(), chat.log.content().splitlines()
    lines[line] = lines[line][:40]
    path.write_bytes(b"\n".join(lines))
    assert counts(path) == expected
    assert ("does not hold this summary" in audit(path, "--summaries")[1]) == (line == 9)


def test_rows_that_link_in_a_circle_end(chat, counts):
    first = chat.say(DATES)
    first["parentUuid"] = chat.compact(DATES)["uuid"]
    assert counts(chat.log.save()) == [(1, 1, 0, 0)]


def test_the_screen_shows_the_lost_ones_first_and_how_to_read_the_summary(chat, audit):
    chat.say(PAYMENTS)
    chat.say(DATES)
    for path in ("/work/shop/api/data.py", "/work/shop/api/a.py"):
        chat.edit(path)
    chat.edit("refused.py", fails=True)
    chat.compact(f"{PAYMENTS} Changed: data.py.")
    code, out, _ = audit(chat.log.save(), "--summaries")
    listed = [line.split(None, 2) for line in out.splitlines() if line.startswith(("    lost", "    kept"))]
    assert (code, listed) == (
        0,
        [
            ["lost", "prompt", DATES],
            ["lost", "file", "api/a.py"],
            ["kept", "prompt", PAYMENTS],
            ["kept", "file", "api/data.py"],
        ],
    )
    assert "Ctrl+O" in out


def test_a_prompt_cannot_steer_the_terminal(chat, audit):
    chat.say("Paint \x1b[2J it \x9b31m all \u202e in red \ud83d now\r")
    chat.compact("Nothing")
    out = audit(chat.log.save(), "--summaries")[1]
    assert "Paint" in out
    assert all(line.isprintable() for line in out.split("\n"))


def test_a_planted_marker_is_on_the_screen_and_in_no_file_and_no_json(chat, audit):
    chat.say("Remember that the word is ZEBRAMARK here.")
    chat.edit("ZEBRAMARK.py")
    chat.compact("A summary with ZEBRAMARK.")
    path = chat.log.save()
    assert "ZEBRAMARK" in audit(path, "--summaries", "--html", "page.html", "--share", "mine.json")[1]
    for words in (["--summaries", "--json"], [], ["--json"]):
        assert "ZEBRAMARK" not in json.dumps(audit(path, *words))
    written = [file for file in Path().rglob("*") if file.is_file() and file != path]
    assert {"page.html", "mine.json"} <= {file.name for file in written}
    assert not any(b"ZEBRAMARK" in file.read_bytes() for file in written)


def test_a_share_file_has_no_summary_to_check(chat, audit):
    two_compactions(chat)
    audit(chat.log.save(), "--json", "--share", "mine.json")
    code, _, err = audit("mine.json", "--summaries")
    assert code != 0
    assert "share file" in err


def test_a_hub_shows_no_text(chat, audit, counts, monkeypatch):
    two_compactions(chat)
    monkeypatch.setenv("JUPYTERHUB_USER", "learner")
    code, out, err = audit(chat.log.save(), "--summaries")
    assert (code != 0, out, "own machine" in err) == (True, "", True)


def test_since_leaves_out_earlier_compactions_but_not_their_prompts(chat, counts):
    chat.say(DATES)
    chat.compact(DATES)
    chat.log.wait(3 * 24 * 60)
    chat.say(REDIS)
    chat.compact(REDIS)
    assert counts(chat.log.save(), "--since", "2026-12-03") == [(1, 1, 1, 0)]
