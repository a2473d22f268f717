"""All that docs/api.md promises, one fact a line. To pin a release: `python -m tests.released.surface`."""

import argparse
import inspect
from dataclasses import fields, is_dataclass

import yaml
from pydantic import BaseModel

import fixbook
from fixbook.cli.commands import COMMANDS, command_parser, main_parser
from fixbook.settings.load import setting_fields, variable_name
from fixbook.web.openapi import openapi_document
from fixbook_kb.cases.library import BUNDLED, case_files, load_library
from tests.support import ROOT

# The one kind of line that may not be added to something released.
NEEDS = " needs "


def surface():
    return sorted({*python_names(), *commands(), *settings(), *routes(), *action(), *case_ids()})


def python_names():
    yield from signature("discord.create_bot", fixbook.discord.create_bot)
    for name in fixbook.__all__:
        value = getattr(fixbook, name)
        yield f"python {name} exists"
        if not inspect.isclass(value):
            yield from signature(name, value)
        elif issubclass(value, Exception):
            yield from (f"python {name} is a {base.__name__}" for base in value.__mro__[1:-2])
        elif issubclass(value, BaseModel):
            required = (field for field, info in value.model_fields.items() if info.is_required())
            yield from (f"python {name}{NEEDS}{field}" for field in required)
            yield from members(name, value)
        else:
            yield from signature(name, value)
            yield from members(name, value)


def members(name, kind):
    named = (
        [field.name for field in fields(kind)] if is_dataclass(kind) else getattr(kind, "model_fields", [])
    )
    yield from (f"python {name} has {field}" for field in named)
    for base in (base for base in kind.__mro__ if base.__module__.startswith("fixbook")):
        for member, value in vars(base).items():
            if not member.startswith(("_", "model_")):
                yield f"python {name} has {member}"
                if inspect.isfunction(value):
                    yield from signature(f"{name}.{member}", value)


def signature(name, function):
    yield f"python {name} exists"
    given = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for place, each in enumerate(given):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"python {name} takes any {each.kind.description}"
            continue
        yield f"python {name} takes {each.name}"
        if each.kind is not each.KEYWORD_ONLY:
            yield f"python {name} takes {each.name} in place {place}"
        if each.default is each.empty:
            yield f"python {name}{NEEDS}{each.name}"


def commands():
    for parser in (main_parser(), *map(command_parser, COMMANDS)):
        yield from arguments(parser)


def arguments(parser):
    subject = f"command {parser.prog}"
    yield f"{subject} exists"
    for place, each in enumerate(parser._get_positional_actions()):
        yield f"{subject} takes a value in place {place}"
        if each.nargs in (None, "+"):
            yield f"{subject}{NEEDS}a value in place {place}"
    for each in parser._actions:
        if isinstance(each, argparse._SubParsersAction):
            for inner in each.choices.values():
                yield from arguments(inner)
        for flag in each.option_strings:
            yield f"{subject} takes {flag}{'' if each.nargs == 0 else ' VALUE'}"
            yield from (f"{subject} takes {flag} {choice}" for choice in each.choices or ())
            if each.required:
                yield f"{subject}{NEEDS}{flag}"


def settings():
    yield from (f"setting {'.'.join(path)} is {variable_name(path)}" for path, _ in setting_fields())


def routes():
    document = openapi_document()
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            route = f"route {method.upper()} {path}"
            yield from (f"{route} takes {each['name']}" for each in operation.get("parameters", []))
            for kind, body in operation.get("requestBody", {}).get("content", {}).items():
                yield from json_fields(f"{route} takes {kind} ", body["schema"], document)
            for status, response in operation["responses"].items():
                yield f"{route} gives {status}"
                for body in response.get("content", {}).values():
                    yield from json_fields(f"{route} gives {status} ", body.get("schema", {}), document)


def json_fields(place, schema, document):
    """By their paths, as the names of the types are not promised."""
    if "$ref" in schema:
        schema = document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    if "type" in schema:
        yield f"{place}: {schema['type']}"
    yield from (f"{place} = {value}" for value in schema.get("enum", []))
    for inner in schema.get("anyOf", []):
        yield from json_fields(place, inner, document)
    if "items" in schema:
        yield from json_fields(f"{place}[]", schema["items"], document)
    for name, inner in schema.get("properties", {}).items():
        yield from json_fields(f"{place}.{name}", inner, document)


def action():
    described = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))
    yield "action exists"
    for name, given in described["inputs"].items():
        yield f"action takes {name}"
        if given.get("required"):
            yield f"action{NEEDS}{name}"
    yield from (f"action gives {name}" for name in described.get("outputs", {}))


def case_ids():
    for case in load_library([case_files(BUNDLED)]):
        yield from (f"case {name}" for name in (case.id, *case.aliases))


if __name__ == "__main__":
    print(*surface(), sep="\n")
