"""scripts/generate-reference, and the pages that it writes."""

import re
import shutil
import subprocess

from harness import api
from harness.programs import ROOT

REFERENCE = ROOT / "docs/reference"


def sections_of(page):
    """The text under each heading, by the anchor that GitHub gives the heading."""
    _, *parts = re.split(r"^#+ (.*)\n", page.read_text(), flags=re.M)
    anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in parts[::2]]
    return dict(reversed(list(zip(anchors, parts[1::2]))))


def test_every_call_field_and_enum_value_is_described():
    def check_enum(enum, anchor):
        for value in enum.values:
            assert re.search(rf"^\| `{value.name}` \| \S", sections[anchor], re.M), value.name

    def check_message(message, anchor):
        assert sections[anchor].strip()
        for field in message.fields:
            assert re.search(rf"^\| `{field.camelcase_name}` \|.* \| [^|]+\. \|$", sections[anchor],
                             re.M), field.full_name
        for inner in message.nested_types:
            check_message(inner, anchor + inner.name.lower())

    pool = api.game.Match.DESCRIPTOR.file.pool
    for proto in (*ROOT.glob("proto/*/game/v1/*.proto"), *ROOT.glob("proto/*/deck/v1/*.proto")):
        file = pool.FindFileByName(str(proto.relative_to(ROOT / "proto")))
        if not (file.message_types_by_name or file.enum_types_by_name):
            continue
        sections = sections_of(REFERENCE / f"{proto.stem.replace('_', '-')}.md")
        for service in file.services_by_name.values():
            for method in service.methods:
                assert f"/{service.full_name}/{method.name}`" in sections[method.name.lower()]
        for name, message in file.message_types_by_name.items():
            check_message(message, name.lower())
        for name, enum in file.enum_types_by_name.items():
            check_enum(enum, name.lower())


def test_every_link_leads_somewhere():
    links = {link for page in REFERENCE.glob("*.md")
             for link in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page.read_text())}
    assert ("match.md", "turn") in links
    for target, anchor in links:
        assert (REFERENCE / target).exists(), target
        assert not anchor or anchor in sections_of(REFERENCE / target), (target, anchor)


def test_the_check_fails_until_a_change_to_the_protos_is_generated(tmp_path):
    def generate(*flags):
        return subprocess.run([ROOT / "scripts/generate-reference", *flags, tmp_path], text=True,
                              capture_output=True)

    shutil.copytree(ROOT / "proto", tmp_path / "proto")
    assert generate().returncode == generate("--check").returncode == 0
    proto = tmp_path / "proto/yearworm/game/v1/move.proto"
    proto.write_text(proto.read_text().replace("// Turn the card.", "// Flip it | over."))
    (tmp_path / "docs/reference/gone.md").touch()
    check = generate("--check")
    assert check.returncode == 1 and re.findall(r"^docs/(\S+)", check.stderr, re.M) == [
        "openapi.json", "reference/gone.md", "reference/move.md"]
    assert generate().returncode == generate("--check").returncode == 0
    assert "| Flip it \\| over. |" in (tmp_path / "docs/reference/move.md").read_text()
