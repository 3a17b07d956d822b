import { deepEqual, throws } from "node:assert/strict";
import { describe, it } from "node:test";
import { neededFiles } from "../src/start/upload";

describe("the files to upload", () => {
  const LIMITS = { size_bytes: 2_000_000, files: 3 };
  const needed = (paths: string[], size = 1) => [
    ...neededFiles(new Map(paths.map((path) => [path, { size } as File])), LIMITS).keys(),
  ];

  it("leave out hidden files, and an artist's working files beside a model", () => {
    deepEqual(needed(["a/plane.gltf", "a/skin.png", "a/plane.blend1", "a/.git/x", "__MACOSX/y"]), [
      "a/plane.gltf",
      "a/skin.png",
    ]);
    deepEqual(needed(["plane.zip"]), ["plane.zip"]);
    deepEqual(needed(["plane.blend", "plane.OBJ", "plane.mtl", "plane.stl"]), ["plane.OBJ", "plane.mtl"]);
  });

  it("are refused with the reason if there are none, or too many, or they are too large", () => {
    throws(() => needed([".DS_Store"]), /no files/);
    throws(() => needed(["a", "b", "c", "d"]), /more than 3 files/);
    throws(() => needed(["plane.glb"], 2_500_000), /That is 3 MB, and the page takes up to 2 MB/);
  });
});
