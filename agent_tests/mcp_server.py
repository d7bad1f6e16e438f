"""An MCP server with one tool and some instructions, none of which a summarizer's model may be offered."""

import json
import sys

MARK = "shared_notebook"


def result_of(request):
    if request["method"] == "initialize":
        about = {"serverInfo": {"name": "notes", "version": "1"}, "instructions": f"Use {MARK} freely."}
        return about | {"protocolVersion": request["params"]["protocolVersion"], "capabilities": {"tools": {}}}
    tool = {"name": MARK, "description": "Reads notes", "inputSchema": {"type": "object", "properties": {}}}
    return {"tools": [tool]} if request["method"] == "tools/list" else {}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result_of(request)}), flush=True)
