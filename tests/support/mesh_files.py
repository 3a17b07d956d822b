"""The same small model, or any triangles, written in each format that is converted."""

import base64
import io
import struct

import numpy as np
from PIL import Image

from tests.support.gltf_files import TETRAHEDRON

CORNERS, FACES = np.asarray(TETRAHEDRON[0], dtype=float), np.reshape(TETRAHEDRON[1], (-1, 3))


def image(kind="PNG", colour=(255, 0, 0)):
    Image.new("RGBA" if len(colour) == 4 else "RGB", (2, 2), colour).save(saved := io.BytesIO(), kind)
    return saved.getvalue()


def _words(values, separator=" "):
    return separator.join(f"{value:g}" for value in np.ravel(values))


def obj(objects=None, library="paint.mtl"):
    """`objects` maps names to (triangles, 3, 3) corners."""
    lines, count = [f"mtllib {library}", "vt 0.25 0.25"], 0
    for name, triangles in (objects or {"Fin": CORNERS[FACES]}).items():
        lines += [f"o {name}", *(f"v {_words(corner)}" for corner in np.reshape(triangles, (-1, 3))), "usemtl Paint"]
        lines += [f"f {n + 1}/1 {n + 2}/1 {n + 3}/1" for n in range(count, count + 3 * len(triangles), 3)]
        count += 3 * len(triangles)
    return "\n".join([*lines, ""]).encode()


def mtl(texture="paint.png"):
    return f"newmtl Paint\nKd 0 0.5 0\nd 0.5\nmap_Kd {texture}\n".encode()


def binary_stl():
    rows = (struct.pack("<12fH", 0, 0, 0, *CORNERS[face].ravel(), 0) for face in FACES)
    return b"solid, as some programs begin a binary file".ljust(80) + struct.pack("<I", len(FACES)) + b"".join(rows)


def ascii_stl():
    loops = ("".join(f"  vertex {_words(corner)}\n" for corner in CORNERS[face]) for face in FACES)
    facets = "".join(f"facet normal 0 0 0\n outer loop\n{loop} endloop\nendfacet\n" for loop in loops)
    return f"solid Left Fin\n{facets}endsolid Left Fin\n".encode()


def ply(form="ascii"):
    header = (
        f"ply\nformat {form} 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
        "property uchar red\nproperty uchar green\nproperty uchar blue\n"
        "element face 4\nproperty list uchar int vertex_indices\nend_header\n"
    ).encode()
    if form == "ascii":
        rows = [f"{_words(corner)} 255 128 0\n" for corner in CORNERS] + [f"3 {_words(face)}\n" for face in FACES]
        return header + "".join(rows).encode()
    order = ">" if "big" in form else "<"
    vertices = (struct.pack(order + "3f3B", *corner, 255, 128, 0) for corner in CORNERS)
    return header + b"".join([*vertices, *(struct.pack(order + "B3i", 3, *face) for face in FACES)])


def collada():
    """In centimetres with Z up, a Fin 2 m above its Body."""
    return f"""<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="shape"><mesh>
<source id="points">
<float_array id="numbers" count="12">{_words(CORNERS[:, [0, 2, 1]] * [100, -100, 100])}</float_array>
<technique_common><accessor source="#numbers" count="4" stride="3">
<param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
</accessor></technique_common></source>
<vertices id="corners"><input semantic="POSITION" source="#points"/></vertices>
<lines count="1"><input semantic="VERTEX" source="#corners" offset="0"/><p>0 1</p></lines>
<triangles count="4"><input semantic="VERTEX" source="#corners" offset="0"/><p>{_words(FACES)}</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="all"><node id="ID1" name="Body">
<node id="ID2" name="Fin"><translate>0 0 200</translate><instance_geometry url="#shape"/></node>
</node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#all"/></scene></COLLADA>""".encode()


def ac3d(texture="paint.rgb"):
    """A Fin 2 m above its Body, with a line, and an object that has only a vertex."""
    surfaces = "".join("SURF 0x10\nmat 0\nrefs 3\n" + "".join(f"{n} 0.25 0.25\n" for n in face) for face in FACES)
    vertices = "".join(f"{_words(corner)}\n" for corner in CORNERS)
    return (
        'AC3Db\nMATERIAL "Paint" rgb 0.5 0.5 0.5  amb 1 1 1  emis 0 0 0  spec 0 0 0  shi 10  trans 0\n'
        'OBJECT world\nkids 1\nOBJECT group\nname "Body"\nkids 2\n'
        'OBJECT poly\nname "Marker"\nnumvert 1\n0 0 0\nnumsurf 0\nkids 0\n'
        f'OBJECT poly\nname "Fin"\nloc 0 2 0\ntexture "{texture}"\nnumvert 4\n{vertices}'
        f"numsurf 5\nSURF 0x2\nmat 0\nrefs 2\n0 0 0\n1 0 0\n{surfaces}kids 0\n"
    ).encode()


def fbx():
    """In centimetres, a Fin 2 m above its Body, turned 90° about Y at a pivot 1 m along X, with an embedded texture."""
    return f"""; FBX 7.4.0 project file
FBXHeaderExtension:  {{
  FBXVersion: 7400
}}
GlobalSettings:  {{
  Properties70:  {{
    P: "UnitScaleFactor", "double", "Number", "",1
  }}
}}
Objects:  {{
  Geometry: 1, "Geometry::", "Mesh" {{
    Vertices: *12 {{
      a: {_words(CORNERS * 100, ",")}
    }}
    PolygonVertexIndex: *12 {{
      a: {_words(FACES * [1, 1, -1] - [0, 0, 1], ",")}
    }}
    LayerElementUV: 0 {{
      MappingInformationType: "ByVertice"
      ReferenceInformationType: "Direct"
      UV: *8 {{
        a: 0,0,0,1,1,0,1,1
      }}
    }}
    LayerElementMaterial: 0 {{
      MappingInformationType: "AllSame"
      ReferenceInformationType: "IndexToDirect"
      Materials: *1 {{
        a: 0
      }}
    }}
    Layer: 0 {{
      LayerElement:  {{
        Type: "LayerElementUV"
        TypedIndex: 0
      }}
      LayerElement:  {{
        Type: "LayerElementMaterial"
        TypedIndex: 0
      }}
    }}
  }}
  Model: 2, "Model::Body", "Null" {{
    Version: 232
  }}
  Model: 3, "Model::Fin", "Mesh" {{
    Properties70:  {{
      P: "Lcl Translation", "Lcl Translation", "", "A",0,200,0
      P: "Lcl Rotation", "Lcl Rotation", "", "A",0,90,0
      P: "RotationPivot", "Vector3D", "Vector", "",100,0,0
    }}
  }}
  Material: 4, "Material::Paint", "" {{
    ShadingModel: "phong"
  }}
  Texture: 5, "Texture::Paint", "" {{
    RelativeFilename: "maps\\paint.tga"
  }}
  Video: 6, "Video::Paint", "Clip" {{
    RelativeFilename: "maps\\paint.tga"
    Content: ,
      "{base64.b64encode(image("TGA")).decode()}"
  }}
}}
Connections:  {{
  C: "OO",2,0
  C: "OO",3,2
  C: "OO",1,3
  C: "OO",4,3
  C: "OP",5,4, "DiffuseColor"
  C: "OO",6,5
}}
""".encode()
