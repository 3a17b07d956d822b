"""Prepare a file of each format for Assimp.

Assimp reads many truncated files in silence, and opens any file that an OBJ names. Its Python binding refuses lines and
points, needs names in UTF-8, and leaves out embedded textures and Collada's node names. Each function mends those.
"""

import base64
import math
import re
import struct
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath, PureWindowsPath
from xml.etree import ElementTree

from hingeline.common.errors import HingelineError, UserMessage
from hingeline.common.text import decode
from hingeline.gltf import limits
from hingeline.gltf.stores import Resolver, UnavailableError

MATERIAL_LIBRARY = "model.mtl"


@dataclass(frozen=True)
class PreparedFile:
    content: bytes
    material_library: bytes = b""
    node_names: dict[str, str] = field(default_factory=dict)
    """By the name that Assimp gives the node."""
    embedded_files: dict[str, bytes] = field(default_factory=dict)
    """By their names, without folders."""
    metres_per_unit: float = 1.0
    """Of the lengths that Assimp returns."""
    has_vertex_normals: bool = True
    has_srgb_colours: bool = False
    texture_alpha_is_opacity: bool = False
    warnings: list[UserMessage] = field(default_factory=list)


_NAME = re.compile(r'(?m)^(?:[og]|solid|(?:use|new)mtl|map_\w+)[ \t](.*)|"([^"\n]*)"')
_AC3D_CHILDREN = re.compile(r"(?m)^kids +(\d{1,18})$")
_FBX_BINARY_UNIT = re.compile(rb"(?s)\x0f\0\0\0UnitScaleFactorS.{10,60}?\0\0\0D(.{8})")
_FBX_TEXT_UNIT = re.compile(rb'"UnitScaleFactor",[^\n]*,[ \t]*(\d+\.?\d*(?:[eE][-+]?\d+)?)')
_FBX_LARGE_UNIT_CM = 1e5
_IF_INCOMPLETE = "If a part is missing, download or export it again."
_NO_ANIMATIONS = UserMessage("its animations are not read.", "To keep them, export it as glTF.")
_NO_SKINS = UserMessage("its skinning is not read, so its bones move nothing.", "To keep it, export it as glTF.")


def _truncated(name: str, sign: str) -> HingelineError:
    return HingelineError(f"{name} is truncated: {sign}. Download or export it again.")


def _text(data: bytes) -> tuple[str, list[UserMessage]]:
    """With plain line ends and no spaces at the start of a line, and any warning about its encoding."""
    decoded = decode(data)
    text = re.sub(r"(?:\r\n?|\n)[ \t]*", "\n", decoded.text.rstrip("\0\x1a")).lstrip()
    return text, decoded.name_warnings(found[found.lastindex or 0] for found in _NAME.finditer(text))


def _prepare_obj(data: bytes, name: str, resolver: Resolver) -> PreparedFile:
    text, warnings = _text(data)
    text = re.sub(r"(?m)^((?:v[tn]?|f)[ \t][^#\n]*+)#.*", "\\1\n", text.replace("\\\n", " "))  # a name may hold a #
    if not re.search(r"^f[ \t]", text, re.MULTILINE):
        raise HingelineError(f"{name} is truncated, or has no faces. Export it again, as a mesh of polygons.")
    warnings += _check_obj_end(text, name)
    libraries = []
    for named in dict.fromkeys(re.findall(r"^mtllib[ \t]+(.*\S)", text, re.MULTILINE)):
        try:
            libraries += _material_libraries(named, name, resolver)
        except UnavailableError as why:
            warnings.append(UserMessage(f"the material library {why.cause}", *why.remedies))
    # Only these statements are kept, so that there are no lines or points, and no other file is named.
    kept = re.findall(r"^(?:(?:v[tn]?|[ogs]|usemtl)[ \t]|f(?:[ \t]+[-\d]\S*){3})[^\n\f\0]*", text, re.MULTILINE)
    content = "\n".join([f"mtllib {MATERIAL_LIBRARY}", *kept, ""]).replace("\\\n", "\n")
    # Assimp refuses a library of a few bytes, and keeps the spaces after a texture's name.
    lines = ["# materials", *(line.rstrip() for library in libraries for line in library.split("\n")), ""]
    return PreparedFile(content.encode(), "\n".join(lines).encode(), warnings=warnings)


def _material_libraries(named: str, name: str, resolver: Resolver) -> list[str]:
    """`named` is one file's name or several. A model that was renamed has its library under its own new name."""
    several = re.findall(r"\S.*?\.mtl(?=\s|$)", named.replace('"', ""), re.IGNORECASE) or [named]
    try:
        return [_text(resolver.fetch(file, any_folder=True))[0] for file in several]
    except UnavailableError:
        with suppress(UnavailableError):
            return [_text(resolver.fetch(PurePosixPath(name).stem + ".mtl"))[0]]
        raise


def _check_obj_end(text: str, name: str) -> list[UserMessage]:
    """OBJ has no counts and no end mark. The signs of a cut are a broken last line, and last data that no face uses."""
    last_line = text[text.rfind("\n") + 1 :].split()
    end = text.rfind("\nv ") + 1
    start = max(text.rfind(f"\n{element} ", 0, end) for element in "flp") + 1
    count, last_run = (len(re.findall(r"^v[ \t]", part, re.MULTILINE)) for part in (text, text[start:]))
    elements = " ".join(re.findall(r"^[flp]([ \t].*)", text[end:], re.MULTILINE))
    used = {int(index) % (count + 1) for index in set(re.findall(r"\s(-?\d{1,18})", elements))}
    unused = last_run - sum(index > count - last_run for index in used)
    if last_line and not last_line[0].startswith("#"):
        forms = {re.sub(r"-?\d+", "0", corner) for corner in last_line[1:]}
        is_broken_face = last_line[0] == "f" and (len(last_line) < 4 or len(forms) > 1)
        if is_broken_face:
            raise _truncated(name, "it ends in the middle of a line")
        if unused:
            raise HingelineError(
                f"{name} seems truncated: its last line has no end, and {unused:,} of its last vertices have no faces. "
                "Download or export it again. If it is whole, add a line break at its end."
            )
    if not elements and (last_run > count / 100 or re.search(r"^v[tn] ", text[end:], re.MULTILINE)):
        raise _truncated(name, f"its last {last_run:,} vertices have no faces")
    if unused > last_run / 100:
        return [UserMessage(f"{unused:,} of its last vertices have no faces, so it may be truncated.", _IF_INCOMPLETE)]
    # Faces that share all their vertices with earlier ones still have normals or texture coordinates of their own.
    for keyword, before_index, what in (("vt", r"\s\d+/", "texture coordinate"), ("vn", r"\s\d+/\d*/", "normal")):
        last = len(re.findall(rf"^{keyword}[ \t]", text, re.MULTILINE))
        if re.search(rf"{before_index}\d", elements) and not re.search(rf"{before_index}{last}\b", text):
            return [UserMessage(f"no face has its last {what}, so it may be truncated.", _IF_INCOMPLETE)]
    return []


def _prepare_stl(data: bytes, name: str, resolver: Resolver) -> PreparedFile:
    """A binary STL has 80 bytes of header, which may also start with "solid", a count, and 50 bytes a triangle."""
    count = int.from_bytes(data[80:84], "little")
    size = 84 + 50 * count
    if len(data) == size or not re.search(rb"(?i)facet\s+normal", data[:2000].replace(b"\0", b"")):
        if len(data) < size:
            raise _truncated(name, f"it ends after {len(data):,} bytes of {size:,}")
        limits.require_within(limits.TRIANGLES, count, "triangles", name)
        return PreparedFile(bytes(80) + data[80:size], has_vertex_normals=False)
    text, warnings = _text(data)
    if not text.rstrip().rpartition("\n")[2].lower().replace(" ", "").startswith("endsolid"):
        raise _truncated(name, "it does not end with 'endsolid'")
    # Assimp takes keywords in lower case only, and a name only up to its first space.
    _, *solids = re.split(r"(?im)^solid\b[ \t]*(.*)", text)
    names = {f"solid{index}": solid.strip() for index, solid in enumerate(solids[::2])}
    bodies = (re.sub(r"(?m)^end ?solid.*", "endsolid", body.lower()) for body in solids[1::2])
    content = "".join(f"solid {key}{body}" for key, body in zip(names, bodies, strict=True))
    return PreparedFile(content.encode(), node_names=names, has_vertex_normals=False, warnings=warnings)


def _prepare_ply(data: bytes, name: str, resolver: Resolver) -> PreparedFile:
    if not (end := re.search(rb"end_header[ \t]*(\r\n|\n|\r)", data[: 1 << 20])):
        raise _truncated(name, "its header has no end")
    header, body = _text(data[: end.start()])[0], data[end.end() :]
    elements = re.findall(r"(?m)^element\s+(\S+)\s+(\d{1,18})((?:\n(?!element).*)*)", header)
    faces = sum(int(count) for kind, count, _ in elements if kind in ("face", "tristrips"))
    if not faces:
        raise HingelineError(f"{name} is a point cloud, with no faces. Export the aircraft as a mesh of polygons.")
    limits.require_within(limits.TRIANGLES, faces, "faces", name)
    if re.search(r"format\s+ascii", header):
        rows = [row for row in body.splitlines() if row.strip()]
        body = b"\n".join([*rows, b""])
        is_whole = len(rows) >= sum(int(count) for _, count, _ in elements)
        if is_whole and elements[-1][2].split()[:2] == ["property", "list"]:
            length, *items = rows[-1].split()
            is_whole = length.isdigit() and len(items) >= int(length[:9])
    else:
        is_whole = _holds_ply_elements(body, elements, "big" if "big_endian" in header else "little")
    if not is_whole:
        raise _truncated(name, "it has less data than its header states")
    return PreparedFile(f"{header}end_header\n".encode() + body)


def _holds_ply_elements(body: bytes, elements: list[tuple[str, str, str]], order: str) -> bool:
    """Whether binary data is long enough for the header's elements. Each list states its own length."""
    offset = 0
    for _, count, lines in elements:
        properties = [
            (_ply_bytes(length_type) if length_type else 0, _ply_bytes(item_type))
            for length_type, item_type in re.findall(r"property\s+(?:list\s+(\S+)\s+)?(\S+)", lines)
        ]
        if not any(length_bytes for length_bytes, _ in properties):
            offset += int(count) * sum(item_bytes for _, item_bytes in properties)
            continue
        for _ in range(int(count)):
            for length_bytes, item_bytes in properties:
                length = body[offset : offset + length_bytes]
                items = int.from_bytes(length, "big" if order == "big" else "little") if length_bytes else 1
                offset += length_bytes + items * item_bytes
            if offset > len(body):
                return False
    return offset <= len(body)


def _ply_bytes(type_name: str) -> int:
    if bits := re.search(r"(8|16|32|64)$", type_name):
        return int(bits[0]) // 8
    return {"char": 1, "short": 2, "double": 8}.get(type_name.removeprefix("u"), 4)


def _prepare_collada(data: bytes, name: str, resolver: Resolver) -> PreparedFile:
    if declared := re.match(rb"""<\?xml[^>]*encoding=["']((?!(?i:utf))[\w-]+)""", data):
        with suppress(LookupError, ValueError):
            data = data.decode(declared[1].decode()).encode()
    text, warnings = _text(data)
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise HingelineError(f"{name} is truncated or damaged: {error}. Download or export it again.") from None
    names = {}
    for index, element in enumerate(root.iter()):
        element.tag = element.tag.rpartition("}")[2]
        if element.tag == "node":  # Assimp names a node by its id
            label = element.get("name") or element.get("id") or ""
            names[element.attrib.setdefault("id", f"unnamed-node-{index}")] = label
    for mesh in root.iter("mesh"):
        mesh[:] = [child for child in mesh if child.tag not in ("lines", "linestrips")]
    try:
        content = ElementTree.tostring(root, "utf-8")
    except RecursionError:
        raise HingelineError(f"{name} nests its nodes too deeply. Export a simpler model.") from None
    warnings += [_NO_ANIMATIONS] * (root.find(".//animation//channel") is not None)
    warnings += [_NO_SKINS] * (root.find(".//controller/skin") is not None)
    return PreparedFile(content, node_names=names, warnings=warnings)


def _prepare_fbx(data: bytes, name: str, resolver: Resolver) -> PreparedFile:
    """A Video record holds an embedded texture: its RelativeFilename, and then its Content."""
    embedded = {}
    warnings: list[UserMessage] = []
    if is_binary := data.startswith(b"Kaydara FBX Binary"):
        # After a record's name comes its property: S for a string or R for raw bytes, and a length.
        for found in re.finditer(rb"(?s)\x10RelativeFilenameS.{4}([^\0]{1,4096}).{12,25}?\x07ContentR(.{4})", data):
            [name_bytes] = struct.unpack_from("<I", data, found.start(1) - 4)
            path = data[found.start(1) :][:name_bytes].decode(errors="replace")
            if content := data[found.end() : found.end() + int.from_bytes(found[2], "little")]:
                embedded[PureWindowsPath(path).name] = content
    else:
        text, warnings = _text(data)
        if not text.rstrip().rpartition("\n")[2].startswith(("}", ";")):
            raise _truncated(name, "it ends inside a block")
        for path, pieces in re.findall(r'RelativeFilename: *"(.*)"\s*Content:((?:[\s,]*"[^"]*")+)', text):
            with suppress(ValueError):
                content = b"".join(map(base64.b64decode, re.findall(r'"([^"]*)"', pieces)))
                embedded[PureWindowsPath(path).name] = content
        data = text.encode()
    warnings += [_NO_ANIMATIONS] * (b"KeyValueFloat" in data)
    warnings += [_NO_SKINS] * (b"TransformLink" in data)  # each bone of a skin has one
    data, metres_per_unit = _with_large_unit(data, is_binary)
    return PreparedFile(data, embedded_files=embedded, metres_per_unit=metres_per_unit, warnings=warnings)


def _with_large_unit(fbx: bytes, is_binary: bool) -> tuple[bytes, float]:
    """The file with a far larger unit, and the factor that undoes that.

    Assimp applies the unit to the vertices, and then drops each piece of a polygon whose area is under 1e-5. In a mesh
    that Blender saves, with a scale of 100 on its node, that is 0.1 m².
    """
    if not (found := (_FBX_BINARY_UNIT if is_binary else _FBX_TEXT_UNIT).search(fbx)):
        return fbx, 1.0
    unit_cm = struct.unpack("<d", found[1])[0] if is_binary else float(found[1])
    if not 0.0 < unit_cm < math.inf:
        return fbx, 1.0
    large = struct.pack("<d", _FBX_LARGE_UNIT_CM) if is_binary else str(_FBX_LARGE_UNIT_CM).encode()
    return fbx[: found.start(1)] + large + fbx[found.end(1) :], unit_cm / _FBX_LARGE_UNIT_CM


def _ac3d_children_of_root(counts: list[int], name: str) -> int:
    """How many it really has, from the number of children that each later object states."""
    children = expected = 0
    for count in counts:
        children += not expected
        expected = max(expected - 1, 0) + count
    if expected:
        raise _truncated(name, "a group has fewer objects than it states")
    return children


def _prepare_ac3d(data: bytes, name: str, resolver: Resolver) -> PreparedFile:
    text, warnings = _text(data)
    text = re.sub(r"\s*\n", "\n", text + "\n")
    if not text.endswith("\nkids 0\n"):
        raise _truncated(name, "its last object is not complete")
    # Blender's exporters count objects that they then leave out, such as lamps.
    stated, *counts = map(int, _AC3D_CHILDREN.findall(text))
    children = _ac3d_children_of_root(counts, name)
    if text.partition("\nOBJECT ")[2].startswith("world\n"):
        text = _AC3D_CHILDREN.sub(f"kids {children}", text, count=1)
    if children < stated:
        cause = f"it may be truncated: it states {stated} objects, and has {children}."
        warnings.append(UserMessage(cause, _IF_INCOMPLETE))
    # Lines, and objects with only vertices, get a triangle of no area instead, so that every count stays right.
    no_area = "refs 3\n" + "0 0 0\n" * 3
    rows = r"(?:[-+.\d].*\n)*"
    text = re.sub(rf"(?m)^SURF \S*[12]\n(mat .*\n)?refs .*\n{rows}", rf"SURF 0x0\n\1{no_area}", text)
    text = re.sub(rf"(?m)^refs [012]\n{rows}", no_area, text)
    text = re.sub(rf"(?m)^(numvert [1-9].*\n{rows})(numsurf 0\n)?(?=kids)", rf"\1numsurf 1\nSURF 0x0\n{no_area}", text)
    return PreparedFile(
        text.encode(), has_vertex_normals=False, has_srgb_colours=True, texture_alpha_is_opacity=True, warnings=warnings
    )


PREPARERS: dict[str, Callable[[bytes, str, Resolver], PreparedFile]] = {
    ".obj": _prepare_obj,
    ".stl": _prepare_stl,
    ".ply": _prepare_ply,
    ".dae": _prepare_collada,
    ".fbx": _prepare_fbx,
    ".ac": _prepare_ac3d,
}
