"""The tools as plain functions, for a framework that shows a model their names, types and docstrings.

The types are those that OpenAI's strict schemas allow.
"""

import json
from collections.abc import Callable
from functools import partial
from inspect import Signature as PythonSignature
from typing import Any, Literal, get_type_hints

from elysium_client._awaited import Awaited
from elysium_client._subscriptions import log
from elysium_client._tools import notes, thoughts
from elysium_client._tools.agent_memory import AgentMemory, LessonRefusedError
from elysium_client._tools.tool import Signature, Tool, explained
from elysium_client.errors import ElysiumError, InvalidError, NotFoundError

# A turn does the rest: it opens and settles the thought, and its host reflects.
TOOLS = (notes.remember, notes.recall, notes.update_note, thoughts.record_experience, thoughts.check_limit)
# How an argument differs from that of MCP. Here no tool writes a lesson, and none could settle an experience later.
_DIFFERENCES: dict[str, dict[str, Any]] = {
    "due_at": {"name": "due"},
    "kind": {"annotation": Literal["PROMISE", "PERSON", "OUTCOME", "WORLDVIEW", "THREAD", "IDEA"]},
    "succeeded": {"annotation": bool, "default": PythonSignature.empty},
}


def functions(client: Awaited) -> list[Callable[..., Any]]:
    memory = AgentMemory(client.execute, client._requests.agent, writes_lessons=False)
    return [_function(tool, memory, client) for tool in TOOLS]


def _function(tool: Tool, memory: AgentMemory, client: Awaited) -> Callable[..., Any]:
    """An error is returned and not raised, because most frameworks would end the run and not tell the model."""
    summary, arguments = Signature.of(tool.function)
    types = get_type_hints(tool.function)
    offered = {
        one.replace(**{"annotation": types[one.name]} | _DIFFERENCES.get(one.name, {})): description
        for one, description in arguments
        if one.kind is not one.KEYWORD_ONLY
    }
    signature = PythonSignature(list(offered), return_annotation=str)

    async def awaited(*args: object, **kwargs: object) -> str:
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        try:
            result: dict[str, Any] = {"result": (await tool.function(memory, *bound.args)).split("\n")}
        except ElysiumError as error:
            if not isinstance(error, InvalidError | NotFoundError | LessonRefusedError):
                log.warning("The tool %s failed. %s", tool.name, error)
            result = {"error": error.code, "message": explained(error, {"due_at": "due"})}
        return json.dumps(result, ensure_ascii=False)

    def blocking(*args: object, **kwargs: object) -> str:
        return client.run(partial(awaited, *args, **kwargs))

    function: Any = blocking if client.blocks else awaited
    function.__name__ = function.__qualname__ = tool.name
    function.__doc__ = f"{summary}\n\nArgs:\n" + "".join(f"    {one.name}: {text}\n" for one, text in offered.items())
    function.__signature__ = signature
    function.__annotations__ = {one.name: one.annotation for one in offered} | {"return": str}
    return function  # type: ignore[no-any-return]
