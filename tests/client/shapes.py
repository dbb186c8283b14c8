"""Transcripts in every shape that the clients read. In each, a call of `weather` for Porto fails."""

INPUT = {"city": "Porto"}
ARGUMENTS = '{"city": "Porto"}'
WHY = "No such city"
_SDK = {"toolCallId": "1", "toolName": "weather"}
_LANGCHAIN = [
    {"type": "ai", "content": "", "tool_calls": [{"id": "1", "name": "weather", "args": INPUT, "type": "tool_call"}]},
    {"type": "tool", "content": WHY, "tool_call_id": "1", "status": "error"},
]


def _exchange(call, result, role="user", field="content"):
    return [{"role": "assistant", field: [call]}, {"role": role, field: [result]}]


FAILURES = {
    "Chat Completions": [
        {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "weather", "arguments": ARGUMENTS}}]},
        {"role": "tool", "tool_call_id": "1", "content": f"Error: {WHY}"},
    ],
    "functions": [
        {"role": "assistant", "content": None, "function_call": {"name": "weather", "arguments": ARGUMENTS}},
        {"role": "function", "name": "weather", "content": {"exit_code": 2, "stderr": WHY}},
    ],
    "Ollama": [
        {"role": "assistant", "content": "", "tool_calls": [{"function": {"name": "weather", "arguments": INPUT}}]},
        {"role": "tool", "content": f"ValueError: {WHY}"},
    ],
    "Responses": [
        {"type": "function_call", "id": "fc", "call_id": "1", "name": "weather", "arguments": ARGUMENTS},
        {"type": "function_call_output", "call_id": "1", "output": f"An error occurred while running the tool. {WHY}"},
    ],
    "hosted MCP": [{"type": "mcp_call", "id": "1", "name": "weather", "arguments": ARGUMENTS, "error": WHY}],
    "Anthropic": _exchange(
        {"type": "tool_use", "id": "1", "name": "weather", "input": INPUT},
        {"type": "tool_result", "tool_use_id": "1", "is_error": True, "content": [{"type": "text", "text": WHY}]},
    ),
    "Bedrock": _exchange(
        {"toolUse": {"toolUseId": "1", "name": "weather", "input": INPUT}},
        {"toolResult": {"toolUseId": "1", "status": "error", "content": [{"text": WHY}]}},
    ),
    "Gemini": _exchange(
        {"functionCall": {"name": "weather", "args": INPUT}},
        {"function_response": {"name": "weather", "response": {"error": WHY}}},
        field="parts",
    ),
    "AI SDK": _exchange(
        {"type": "tool-call", **_SDK, "input": INPUT},
        {"type": "tool-result", **_SDK, "output": {"type": "error-text", "value": WHY}},
        role="tool",
    ),
    "AI SDK UI": [
        {
            "role": "assistant",
            "parts": [
                {"type": "tool-weather", "toolCallId": "1", "state": "output-error", "input": INPUT, "errorText": WHY}
            ],
        }
    ],
    "LangChain": _LANGCHAIN,
    "messages_to_dict": [{"type": one["type"], "data": one} for one in _LANGCHAIN],
    "dumpd": [{"lc": 1, "type": "constructor", "id": ["langchain", "Message"], "kwargs": one} for one in _LANGCHAIN],
}
OUTPUTS = {
    True: [
        "Error: no seats",
        "error TS2304: no name",
        "Error executing tool x",
        "fatal: not a git repository",
        "Traceback (most recent call last):",
        "Exit code 1\nnpm test",
        "Failed to connect",
        '{"success": false}',
        '{"error": "no seats"}\n\n<elysium-memory>\nThis has failed before.\n</elysium-memory>',
        "{'stdout': '', 'returncode': 1}",
        {"stdout": "", "returncode": 1},
        [{"stdout": "", "outcome": {"type": "exit", "exit_code": 127}}],
    ],
    False: [
        "{'error': '', 'jobs': [{'id': 1, 'error': 'late'}]}",
        "",
        "Error handling in Rust uses Result",
        "Errors: none",
        "Failed: 0, passed: 9",
        "Exit code: 0\nError: it was expected",
        '{"error": null, "status": "failed"}',
        {"exit_code": 0, "error": "a warning"},
        [{"error": "one row of many"}],
        7,
    ],
}
