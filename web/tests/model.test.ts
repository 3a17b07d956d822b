import { ok } from "node:assert/strict";
import { describe, it } from "node:test";
import {
  AnimationClip,
  BufferGeometry,
  Group,
  LatheGeometry,
  MathUtils,
  Mesh,
  NumberKeyframeTrack,
  Object3D,
  Vector2,
  Vector3,
  VectorKeyframeTrack,
} from "three";
import { guessEye } from "../src/aircraft/eye-point";
import { Poser } from "../src/model/poser";
import type { PartInfo } from "../src/protocol.generated";
import { makePart, near } from "./samples";

const TRIANGLE = [new Vector3(), new Vector3(1, 0, 0), new Vector3(0, 1, 1)];

describe("posing", () => {
  it("moves nested parts about their hinges in the model's axes, under a mirrored and stretched parent", () => {
    const [root, wing, flap, tab, slat] = [new Group(), new Object3D(), new Object3D(), new Object3D(), new Object3D()];
    root.add(wing.add(flap.add(tab), slat));
    wing.scale.set(-2, 1, 0.5);
    wing.quaternion.set(0, 0.6, 0, 0.8);
    wing.position.x = flap.position.y = tab.position.z = 1;
    const flapPart = makePart({
      nodes: [0],
      hinge_point_model: [1, 2, 0.5],
      hinge_axis_model: [0.6, 0, 0.8],
      rest_si: 0.2,
    });
    const tabPart = makePart({ nodes: [1], hinge_point_model: [-1, 0, 2] });
    const slatPart = { ...flapPart, nodes: [2], motion: "translation", rest_si: 0 } satisfies PartInfo;
    const nodes = [flap, tab, slat];
    const poser = new Poser({ root, nodes, clips: [], meshes: [] }, [tabPart, flapPart, slatPart, makePart()]);
    const drawn = (node: Object3D) => TRIANGLE.map((corner) => node.localToWorld(corner.clone()));
    const rotated = (points: Vector3[], { hinge_point_model, hinge_axis_model }: PartInfo, angleRad: number) => {
      const [pivot, axis] = [new Vector3(...hinge_point_model), new Vector3(...hinge_axis_model)];
      return points.map((point) => point.clone().sub(pivot).applyAxisAngle(axis, angleRad).add(pivot));
    };
    const expectAt = (node: Object3D, points: Vector3[]) =>
      near(
        drawn(node).flatMap((point) => point.toArray()),
        points.flatMap((point) => point.toArray()),
      );
    const loaded = { flap: drawn(flap), tab: drawn(tab), slat: drawn(slat) };

    poser.pose([0, 0.2, 0, 0]);
    root.updateMatrixWorld(true);
    expectAt(tab, loaded.tab);
    expectAt(slat, loaded.slat);

    poser.pose([0.3, 0.7, 0.25, 1]);
    root.updateMatrixWorld(true);
    expectAt(flap, rotated(loaded.flap, flapPart, 0.5));
    expectAt(tab, rotated(rotated(loaded.tab, tabPart, 0.3), flapPart, 0.5));
    expectAt(
      slat,
      loaded.slat.map((point) => new Vector3(0.15, 0, 0.2).add(point)),
    );
  });

  it("adds up the shape keys of several clips, and leaves a clip at rest unplayed", () => {
    const [root, body, skin] = [new Group(), new Group(), new Mesh()];
    root.add(body.add(skin));
    skin.morphTargetInfluences = [0, 0.5];
    const morph = (keys: number[]) => new NumberKeyframeTrack(`${skin.uuid}.morphTargetInfluences`, [0, 2], keys);
    const slide = new VectorKeyframeTrack(`${body.uuid}.position`, [0, 2], [1, 0, 0, 3, 0, 0]);
    const clips = [[morph([0, 0.5, 1, 0.5])], [morph([0, 0.5, 0, 1]), slide]].map(
      (tracks) => new AnimationClip("", 2, tracks),
    );
    const parts = ["gear", "other"].map((kind, clip) => makePart({ kind, clip, motion: "clip", nodes: [0] }));
    const poser = new Poser({ root, nodes: [body], clips, meshes: [skin] }, parts);
    poser.pose([0.25, 0.5]);
    near([...skin.morphTargetInfluences, body.position.x], [0.25, 0.75, 2]);
    poser.pose([1, 0]);
    near([...skin.morphTargetInfluences, body.position.x], [1, 0.5, 0]);
  });
});

describe("the estimated eye point", () => {
  /** Fractions of the length: aft of the nose, and the radius there. */
  const PROFILE = [
    [0, 0],
    [0.05, 0.03],
    [0.15, 0.06],
    [0.8, 0.06],
    [1, 0],
  ] as const;

  for (const lengthM of [1, 73]) {
    it(`is just over the nose of a closed hull ${lengthM} m long`, () => {
      const hull = new LatheGeometry(
        PROFILE.map(([aft, radius]) => new Vector2(radius, aft)),
        12,
      ).rotateZ(Math.PI / 2);
      const fin = [new Vector3(-0.8, 0.01, 0), new Vector3(-1, -0.01, 0), new Vector3(-1, 0.01, -0.3)];
      const meshes = [hull, new BufferGeometry().setFromPoints(fin)].map(
        (each) => new Mesh(each.scale(lengthM, lengthM, lengthM)),
      );
      const [aft, right, up] = guessEye(meshes, 0.55 * lengthM)
        .divideScalar(lengthM)
        .multiply(new Vector3(-1, 1, -1))
        .toArray();
      ok(aft > 0.03 && aft < 0.2);
      near(right, 0);
      const skin = aft < 0.05 ? 0.6 * aft : Math.min(MathUtils.mapLinear(aft, 0.05, 0.15, 0.03, 0.06), 0.06);
      ok(up > skin && up < skin + 0.03);
    });
  }
});
