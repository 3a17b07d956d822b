"""Turn OBJ, STL, PLY, Collada, FBX, AC3D and Blender files into glTF as they are read."""
