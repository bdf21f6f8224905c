"""A hook that shortens long test output before Claude reads it. The exit status stays as it was.

Copy this file to ~/.claude/trim_tests.py, and add to ~/.claude/settings.json:

    {
      "hooks": {"PreToolUse": [
        {"matcher": "Bash", "hooks": [{"type": "command", "command": "python3 ~/.claude/trim_tests.py"}]}
      ]},
      "permissions": {"allow": ["Bash(python3 ~/.claude/trim_tests.py --trim)", "Bash(set -o pipefail)"]}
    }

The test command itself needs the same permission as before.
To undo: remove both settings FIRST, then the file. A hook whose file is missing blocks every command.
"""

import json
import re
import sys
import tempfile

# Add your own test command here.
TESTS = r"(uv run |python3? -m )?pytest|(npm|pnpm|yarn)( run)? test|go test|cargo test"
TROUBLE = re.compile(r"\b(fail\w*|\w*error|panic\w*)\b|^E ", re.IGNORECASE)
LAST_LINES, TROUBLE_LINES, LINE_CHARACTERS = 30, 50, 300


def rewrite(call):
    """Only a plain test command is changed: with a pipe or a second command, Claude has its own plan."""
    command = call.get("command", "").strip().removesuffix(" 2>&1")
    if re.fullmatch(rf"({TESTS})( [^|&;<>#`\\\n]*)?", command) and not call.get("run_in_background"):
        trimmed = f"set -o pipefail; {command} 2>&1 | python3 ~/.claude/trim_tests.py --trim"
        answer = {"hookEventName": "PreToolUse", "updatedInput": {**call, "command": trimmed}}
        print(json.dumps({"hookSpecificOutput": answer}))


def trim(output):
    lines = output.decode(errors="replace").splitlines()
    if len(lines) <= LAST_LINES + TROUBLE_LINES:
        return output
    with tempfile.NamedTemporaryFile(prefix="test-output-", suffix=".txt", delete=False) as whole:
        whole.write(output)
    trouble = [line for line in lines[:-LAST_LINES] if TROUBLE.search(line)][:TROUBLE_LINES]
    kept = [line[:LINE_CHARACTERS] for line in (*trouble, "...", *lines[-LAST_LINES:])]
    return "\n".join([f"Shortened. All {len(lines)} lines are in {whole.name}", *kept, ""]).encode()


if __name__ == "__main__":
    if "--trim" in sys.argv:
        sys.stdout.buffer.write(trim(sys.stdin.buffer.read()))
    else:
        rewrite(json.load(sys.stdin.buffer).get("tool_input", {}))
