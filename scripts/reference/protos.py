"""Reads the protos, with their comments, into plain values.

A `name` is a name within a package, such as Move.Place. A `full_name` has the package before it.
"""

import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Optional

from google.protobuf import descriptor_pb2 as pb, message_factory


@dataclass(frozen=True)
class Field:
    name: str
    json_name: str
    comment: str
    # A scalar such as "int32", or the full name of a message or an enum.
    type: str
    repeated: bool
    # Whether the field can be unset, which is then not the same as zero. JSON leaves it out.
    may_be_unset: bool
    # The name of the oneof that it is an alternative in.
    oneof: Optional[str]


@dataclass(frozen=True)
class Definition:
    file: str
    package: str
    name: str
    comment: str

    @property
    def full_name(self) -> str:
        return f"{self.package}.{self.name}"


@dataclass(frozen=True)
class Message(Definition):
    fields: list[Field]
    # Each oneof's comment, by its name.
    oneofs: dict[str, str]

    def alternatives(self, oneof: str) -> list[Field]:
        return [each for each in self.fields if each.oneof == oneof]


@dataclass(frozen=True)
class Enum(Definition):
    # Each value's comment, by its name.
    values: dict[str, str]


@dataclass(frozen=True)
class Reason:
    name: str
    # That of the reasons that it is among.
    heading: str
    comment: str
    code: str
    parameters: list[str]
    same_replica: bool


@dataclass(frozen=True)
class Call:
    name: str
    path: str
    comment: str
    # The full names of its messages.
    request: str
    response: str
    client_streams: bool
    server_streams: bool
    # The values of its options, by their names.
    options: dict[str, Any]


@dataclass(frozen=True)
class Service(Definition):
    calls: list[Call]


@dataclass
class Api:
    services: list[Service] = field(default_factory=list)
    # By full name, in the order in which the files define them.
    types: dict[str, Message | Enum] = field(default_factory=dict)
    reasons: list[Reason] = field(default_factory=list)

    @property
    def messages(self) -> list[Message]:
        return [each for each in self.types.values() if isinstance(each, Message)]

    @property
    def calls(self) -> list[Call]:
        return [call for service in self.services for call in service.calls]


# protoc names a place in a file by the field numbers and list indexes that lead to it.
Place = tuple[int, ...]

REASONS_FILE = "yearworm/common/v1/reason.proto"


class _Options:
    """Reads the options that the protos themselves define."""

    def __init__(self, files: list[pb.FileDescriptorProto]) -> None:
        self._types = message_factory.GetMessages(files)

    def of(self, options: pb.MethodOptions | pb.EnumValueOptions) -> dict[str, Any]:
        known = self._types[options.DESCRIPTOR.full_name].FromString(options.SerializeToString())
        return {each.name: value for each, value in known.ListFields()}


class _File:
    def __init__(self, file: pb.FileDescriptorProto, options: "_Options") -> None:
        self._file = file
        self._options = options
        self._places = {tuple(each.path): each for each in file.source_code_info.location}

    def add_to(self, api: Api) -> None:
        file = self._file
        if file.name == REASONS_FILE:
            api.reasons = self._reasons()
            return
        api.services += [self._service(each, (file.SERVICE_FIELD_NUMBER, index))
                         for index, each in enumerate(file.service)]
        found: list[tuple[Place, Message | Enum]] = []
        for index, message in enumerate(file.message_type):
            found += self._messages(message, (file.MESSAGE_TYPE_FIELD_NUMBER, index), "")
        for index, enum in enumerate(file.enum_type):
            found.append(self._enum(enum, (file.ENUM_TYPE_FIELD_NUMBER, index), ""))
        found.sort(key=lambda each: int(self._places[each[0]].span[0]))
        api.types.update((each.full_name, each) for _, each in found)

    def _reasons(self) -> list[Reason]:
        (_, codes), (index, enum) = enumerate(self._file.enum_type)
        code_names = {each.number: each.name.removeprefix("CODE_") for each in codes.value}
        reasons, heading = [], ""
        for number, each in list(enumerate(enum.value))[1:]:
            place = (self._file.ENUM_TYPE_FIELD_NUMBER, index, enum.VALUE_FIELD_NUMBER, number)
            heading = "".join(self._places[place].leading_detached_comments).strip() or heading
            options = self._options.of(each.options)
            reasons.append(Reason(
                each.name.removeprefix("REASON_"), heading, self._comment(*place),
                code_names[options["code"]], list(options.get("parameter", ())),
                options.get("same_replica", False)))
        return reasons

    def _comment(self, *place: int) -> str:
        """With each paragraph on one line."""
        paragraphs = self._places[place].leading_comments.strip().split("\n\n")
        return "\n\n".join(" ".join(each.split()) for each in paragraphs)

    def _definition(self, name: str, place: Place) -> tuple[str, str, str, str]:
        return self._file.name, self._file.package, name, self._comment(*place)

    def _service(self, service: pb.ServiceDescriptorProto, place: Place) -> Service:
        return Service(*self._definition(service.name, place), [
            Call(each.name, f"/{self._file.package}.{service.name}/{each.name}",
                 self._comment(*place, service.METHOD_FIELD_NUMBER, index),
                 each.input_type[1:], each.output_type[1:],
                 each.client_streaming, each.server_streaming, self._options.of(each.options))
            for index, each in enumerate(service.method)])

    def _enum(self, enum: pb.EnumDescriptorProto, place: Place, outer: str) -> tuple[Place, Enum]:
        return place, Enum(*self._definition(outer + enum.name, place), {
            each.name: self._comment(*place, enum.VALUE_FIELD_NUMBER, index)
            for index, each in enumerate(enum.value)})

    def _messages(self, message: pb.DescriptorProto, place: Place,
                  outer: str) -> list[tuple[Place, Message | Enum]]:
        """The message, and all that is defined inside it."""
        name = outer + message.name
        if message.options.map_entry:
            raise SystemExit(f"{name} is part of a map, which the reference cannot describe yet.")
        fields = [self._field(message, each, (*place, message.FIELD_FIELD_NUMBER, index))
                  for index, each in enumerate(message.field)]
        oneofs = {each.name: self._comment(*place, message.ONEOF_DECL_FIELD_NUMBER, index)
                  for index, each in enumerate(message.oneof_decl)
                  if any(member.oneof == each.name for member in fields)}
        found: list[tuple[Place, Message | Enum]] = [
            (place, Message(*self._definition(name, place), fields, oneofs))]
        for index, inner in enumerate(message.nested_type):
            found += self._messages(inner, (*place, message.NESTED_TYPE_FIELD_NUMBER, index),
                                    name + ".")
        for index, enum in enumerate(message.enum_type):
            found.append(self._enum(enum, (*place, message.ENUM_TYPE_FIELD_NUMBER, index),
                                    name + "."))
        return found

    def _field(self, message: pb.DescriptorProto, each: pb.FieldDescriptorProto,
               place: Place) -> Field:
        repeated = each.label == each.LABEL_REPEATED
        # protoc gives an `optional` field a oneof of its own, which the source does not have.
        in_oneof = each.HasField("oneof_index")
        alternative = in_oneof and not each.proto3_optional
        return Field(
            each.name, each.json_name, self._comment(*place),
            type=each.type_name[1:] or each.Type.Name(each.type).removeprefix("TYPE_").lower(),
            repeated=repeated,
            may_be_unset=in_oneof or (each.type == each.TYPE_MESSAGE and not repeated),
            oneof=message.oneof_decl[each.oneof_index].name if alternative else None)


def read(folder: Path) -> Api:
    names = sorted(path.relative_to(folder) for path in folder.rglob("*.proto"))
    with tempfile.NamedTemporaryFile() as output:
        if subprocess.run(["protoc", "--include_source_info", "--include_imports",
                           f"--descriptor_set_out={output.name}", *names], cwd=folder).returncode:
            raise SystemExit("protoc cannot read the protos.")
        files = pb.FileDescriptorSet.FromString(output.read()).file
    api, options = Api(), _Options(list(files))
    for file in sorted(files, key=lambda each: str(each.name)):
        if Path(file.name) in names:
            _File(file, options).add_to(api)
    # The largest service of the game comes first, since it is the one that apps use.
    api.services.sort(key=lambda each: (each.package, len(each.calls)), reverse=True)
    return api
