"""The API reference: an index, and a page for each proto file."""

import itertools
import re
from pathlib import PurePosixPath
from typing import Iterable, Sequence

from reference.json_forms import JSON_FORMS
from reference.protos import REASONS_FILE, Api, Call, Definition, Enum, Field, Message, Service

_NOTICE = "<!-- scripts/generate-reference makes this page from the protos. Don't edit it. -->"

_INTRODUCTION = """\
Every call, message, field and enum value of the API, with its comment from the
[protos](../../proto). To learn the API, start with [the guide](../guide/README.md).
[The API page](../api.md) has the credentials, retries and limits, [the HTTP page](../http.md)
has the formats, and refusals have [a list of their own](reason.md). For tools, there is an
[OpenAPI document](../openapi.json)."""

_READING_FIELDS = """\
Each field is listed under its JSON name, and under its name in the protos if that differs. Comments
use the protos' names. A request may leave out any field, unless its comment requires it.

A field that is marked *optional* or *alternative* may be unset, and a response then leaves it out.
Of a message's alternatives, at most one is set. A response has every other field, even if it is
zero or empty."""

_REASONS = """\
Why a service refuses a call. [The API page](../api.md#refusals) says how a refusal travels. Its
*parameters* are the names and numbers in its sentence, and one that does not apply is left out.
*Same replica* marks a passing trouble that is no fault of the replica, so a retry goes there again.
The source is [{0}](../../proto/{0}).""".format(REASONS_FILE)


def _page_of(file: str) -> str:
    return PurePosixPath(file).stem.replace("_", "-") + ".md"


def _link(text: str, file: str, heading: str) -> str:
    return f"[{text}]({_page_of(file)}#{heading.lower().replace('.', '')})"


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        escaped = (each.replace("|", "\\|").replace("\n\n", " ") for each in cells)
        return f"| {' | '.join(escaped)} |"
    return "\n".join([line(headings), "|---" * len(headings) + "|", *map(line, rows)])


class _Page:
    def __init__(self, api: Api, package: str) -> None:
        self._api = api
        # What a comment in this package can mention: the file and the heading, by name.
        self._targets = {each.name: (each.file, each.name) for each in api.types.values()
                         if each.package == package}
        self._targets.update((call.name, (service.file, call.name)) for service in api.services
                             for call in service.calls if service.package == package)

    def comment(self, text: str) -> str:
        """Links `Turn.draw` and SubmitMoveRequest. A lone Turn may be an ordinary word."""
        def linked(found: re.Match[str]) -> str:
            name = found[0].strip("`")
            target = self._targets.get(name) or self._targets.get(name.rpartition(".")[0])
            return _link(found[0], *target) if target else found[0]
        return re.sub(r"`[^`]*`|\b(?:[A-Z][a-z]+){2,}\b", linked, text)

    def service(self, service: Service) -> list[str]:
        parts = [f"## {service.name}", self.comment(service.comment)]
        for call in service.calls:
            parts += [f"### {call.name}", self.comment(call.comment), self._call(call)]
        return parts

    def definition(self, each: Message | Enum) -> list[str]:
        parts = [f"### {each.name}", self.comment(each.comment)]
        if isinstance(each, Enum):
            parts.append(_table(("value", "meaning"), (
                (f"`{name}`", self.comment(text)) for name, text in each.values.items())))
        elif each.fields:
            parts.append(_table(("field", "in the protos", "type", "meaning"),
                                map(self._field, each.fields)))
            parts += [f"`{name}`, of which at most one alternative is set: {self.comment(text)}"
                      for name, text in each.oneofs.items()]
        else:
            parts.append("It has no fields, so its JSON is `{}`.")
        users = [self._type(message.full_name) for message in self._api.messages
                 if any(field.type == each.full_name for field in message.fields)]
        return parts + ([f"Used in {', '.join(users)}."] if users else [])

    def _call(self, call: Call) -> str:
        def messages(name: str, streams: bool) -> str:
            return ("a stream of " if streams else "") + self._type(name)
        http = f"a WebSocket at `{call.path}`" if call.client_streams else f"`POST {call.path}`"
        retry = ("read-only" if call.options.get("read_only") else
                 "idempotent" if call.options.get("idempotent") else "not safe to repeat")
        if seconds := call.options.get("work_seconds"):
            retry += f"; a try may take {seconds} seconds longer than usual"
        if size := call.options.get("max_message_bytes"):
            retry += f"; send a request of more than {size:,} bytes as a call of its own"
        return (f"- Request: {messages(call.request, call.client_streams)}\n"
                f"- Response: {messages(call.response, call.server_streams)}\n"
                f"- Over HTTP: {http}\n"
                f"- [Retries](../api.md#retries): {retry}")

    def _field(self, field: Field) -> list[str]:
        kind = self._type(field.type)
        if field.repeated:
            kind = f"list of {kind}"
        elif field.oneof:
            kind += f", alternative of `{field.oneof}`"
        elif field.may_be_unset:
            kind = f"optional {kind}"
        return [f"`{field.json_name}`", "" if field.name == field.json_name else f"`{field.name}`",
                kind, self.comment(field.comment)]

    def _type(self, name: str) -> str:
        if found := self._api.types.get(name):
            return _link(found.name, found.file, found.name)
        if name.startswith("google."):
            return f"[{name.rpartition('.')[2]}](README.md#reading-a-field)"
        return name


def _index(api: Api, files: dict[str, list[Definition]]) -> list[str]:
    parts = ["# API reference", _INTRODUCTION]
    for service in api.services:
        page = _Page(api, service.package)
        parts += [f"## {service.name}", _table(("call", "what it does"), (
            (_link(call.name, service.file, call.name), page.comment(call.comment))
            for call in service.calls))]
    return parts + [
        "## Pages", _table(("page", "proto file"), (
            (f"[{_page_of(file)}]({_page_of(file)})", f"`{file}`") for file in files)),
        "## Reading a field", _READING_FIELDS, _table(("type", "in JSON"), [
            *((name.rpartition(".")[2], form.in_words) for name, form in JSON_FORMS.items()),
            ("an enum", 'the name of a value, such as `"MODE_CHILL"`')])]


def _reasons(api: Api) -> list[str]:
    parts = ["# Reasons", _REASONS]
    for heading, reasons in itertools.groupby(api.reasons, lambda each: each.heading):
        parts += [f"## {heading}", _table(("reason", "code", "means", "parameters"), (
            (f"`{each.name}`", each.code, each.comment + " *Same replica.*" * each.same_replica,
             ", ".join(f"`{name}`" for name in each.parameters)) for each in reasons))]
    return parts


def pages(api: Api) -> dict[str, str]:
    """Each page's text, by the name of its file."""
    files: dict[str, list[Definition]] = {}
    for each in (*api.services, *api.types.values()):
        files.setdefault(each.file, []).append(each)
    written = {"README.md": _index(api, files), "reason.md": _reasons(api)}
    for file, definitions in files.items():
        if _page_of(file) in written:
            raise SystemExit(f"{file} and another proto file would share {_page_of(file)}.")
        page = _Page(api, definitions[0].package)
        parts = [f"# {PurePosixPath(file).name}",
                 f"Part of the [API reference](README.md). The package is "
                 f"`{definitions[0].package}`, and the source is [{file}](../../proto/{file})."]
        parts += [part for each in definitions if isinstance(each, Service)
                  for part in page.service(each)]
        parts.append("## Messages and enums")
        parts += [part for each in definitions if isinstance(each, (Message, Enum))
                  for part in page.definition(each)]
        written[_page_of(file)] = parts
    return {name: "\n\n".join([_NOTICE, *parts]) + "\n" for name, parts in written.items()}
