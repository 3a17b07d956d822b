"""Export FOLDER/model.blend to FOLDER/model.glb. blender.py runs it inside Blender, with FOLDER as its last argument.

It reads no image from outside FOLDER. `images.json` there maps each path that the file names to a copy in FOLDER, or to
null. If the file names others, it writes them to `wanted.json` and stops. Linked libraries go to `linked.json`.
"""

import json
import sys
from pathlib import Path

import bpy


def main() -> None:
    folder = Path(sys.argv[-1])
    bpy.ops.wm.open_mainfile(filepath=str(folder / "model.blend"), load_ui=False, use_scripts=False)
    data = bpy.data
    blocks = (*data.objects, *data.meshes, *data.collections, *data.materials, *data.images)
    if linked := sorted({block.library.filepath for block in blocks if block.library}):
        (folder / "linked.json").write_text(json.dumps(linked), encoding="utf-8")
        return
    copies = json.loads((folder / "images.json").read_text(encoding="utf-8"))
    trees = [*data.node_groups, *(material.node_tree for material in data.materials if material.node_tree)]
    used = {getattr(node, "image", None) for tree in trees for node in tree.nodes}
    outside = [image for image in data.images if image.filepath_raw and not image.packed_file]
    if wanted := sorted({image.filepath_raw for image in outside if image in used}.difference(copies)):
        (folder / "wanted.json").write_text(json.dumps(wanted), encoding="utf-8")
        return
    for image in outside:
        if copy := copies.get(image.filepath_raw):
            image.filepath = str(folder / copy)
        else:
            data.images.remove(image)
    data.batch_remove([*data.cache_files, *data.volumes])  # these, and the nodes below, read files too
    for tree in data.node_groups:
        for node in [node for node in tree.nodes if node.bl_idname.startswith("GeometryNodeImport")]:
            tree.nodes.remove(node)
    bpy.ops.export_scene.gltf(
        filepath=str(folder / "model.glb"),
        export_apply=True,
        export_extras=True,
        use_active_scene=True,
        use_renderable=True,
    )


if __name__ == "__main__":
    main()
