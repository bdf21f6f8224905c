"""The least MCP server that a client will connect: one tool, which nobody calls."""

import json
import sys

if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        results = {
            "initialize": {
                "protocolVersion": "2024-11-05",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "notes", "version": "1"},
            },
            "tools/list": {"tools": [{"name": "look_up", "inputSchema": {"type": "object"}}]},
        }
        if "id" in request:
            result = results.get(request["method"], {})
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
