"""Definitions for OpenAI's strict mode, and the calls that a model makes from them."""

import json

import jsonschema
from tabwarden.protocol.catalogue import CATALOGUE, Lane

from ...harness.pages import clicks


def parts_of(schema):
    yield schema
    inner = [*schema.get("anyOf", ()), *schema.get("properties", {}).values()]
    for each in inner + ([schema["items"]] if "items" in schema else []):
        yield from parts_of(each)


def test_every_strict_object_is_closed_and_requires_all_its_arguments(rt):
    names = [name for name, action in CATALOGUE.items() if action.lane is not Lane.RUNTIME]
    functions = [tool["function"] for tool in rt.session().tools(names).strict().functions]
    assert [(each["name"], each["strict"]) for each in functions] == [(name, True) for name in names]
    for part in (part for each in functions for part in parts_of(each["parameters"])):
        assert "default" not in part
        assert "type" in part or "anyOf" in part
        if part.get("type") == "object":
            assert (part["additionalProperties"], part["required"]) == (False, list(part["properties"]))


def test_values_of_no_fixed_shape_come_as_json_and_keep_to_the_policy(session, show):
    show("<button id=go>Go</button>")
    loose = session.tools(["evaluate", "batch", "click"])
    tools = loose.strict()
    schemas = {tool["name"]: tool["input_schema"] for tool in tools.definitions}

    def call(name, **args):
        args = dict.fromkeys(schemas[name]["properties"]) | args
        jsonschema.validate(args, schemas[name])
        return tools.execute(name, json.dumps(args))

    assert call("evaluate", code="args", args=["5", '"5"', '{"a": null}']).outcome["value"] == [5, "5", {"a": None}]
    assert loose.execute("evaluate", {"code": "args", "args": ["5"]}).outcome["value"] == ["5"]
    assert "`args.args[0]` must be written as JSON" in call("evaluate", code="args", args=["bare"]).text
    click = {"action": "click", "args": '{"selector": "#go"}'}
    assert call("batch", steps=[click, {"action": "cookies", "args": None}]).text.startswith("forbidden")
    call("batch", steps=[click])
    assert clicks(session) == ["go"]
