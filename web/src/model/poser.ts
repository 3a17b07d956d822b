import { AnimationClip, AnimationMixer, Matrix4, type Object3D, PropertyBinding, Vector3 } from "three";
import type { PartInfo } from "../net/likeness";
import type { Model } from "./load";

/** A node that hinges move, as it was loaded. */
interface Mount {
  modelFromNode: Matrix4;
  parentFromModel: Matrix4;
  /** Indices of the parts that move it. */
  parts: number[];
  /** Whether a clip moves it too. */
  isAnimated: boolean;
}

/** Puts a model's parts at given values. Make it while the model is still as loaded. */
export class Poser {
  private readonly mounts = new Map<Object3D, Mount>();
  private readonly clipPlayers = new Map<number, (share: number) => void>();

  constructor(
    model: Model,
    private readonly parts: PartInfo[],
  ) {
    const nodesOf = (part: PartInfo) => part.nodes.flatMap((index) => model.nodes[index] ?? []);
    const animated = new Set(parts.filter((part) => part.motion === "clip").flatMap(nodesOf));
    model.root.updateMatrixWorld(true);
    parts.forEach((part, k) => {
      const clip = part.motion === "clip" ? model.clips[part.clip ?? -1] : undefined;
      if (clip) this.clipPlayers.set(k, clipPlayer(model.root, clip, nodesOf(part)));
      const nodes = part.motion === "clip" ? [] : nodesOf(part);
      for (const node of nodes.filter((node) => !hasAncestorAmong(node, nodes))) {
        this.mount(node, animated.has(node)).parts.push(k);
      }
    });
  }

  /** `values` are radians, metres or shares of a clip, one for each part. A clip beats a hinge that is not held. */
  pose(values: readonly number[], isHeld = (_part: PartInfo) => false): void {
    for (const [k, play] of this.clipPlayers) play(values[k] ?? 0);
    const motions = this.parts.map((part, k) => hingeMotion(part, (values[k] ?? part.rest_si) - part.rest_si));
    const held = this.parts.map(isHeld);
    // The motion is taken into the parent's loaded frame, so the node follows whatever the parent does now.
    for (const [node, mount] of this.mounts) {
      // Under an unevenly scaled parent the matrix has shear, which only it can hold.
      node.matrixAutoUpdate = mount.isAnimated && !mount.parts.some((k) => held[k]);
      if (node.matrixAutoUpdate) continue;
      node.matrix.copy(mount.parentFromModel);
      for (const motion of mount.parts.flatMap((k) => motions[k] ?? [])) node.matrix.multiply(motion);
      node.matrix.multiply(mount.modelFromNode);
      node.matrixWorldNeedsUpdate = true;
    }
  }

  private mount(node: Object3D, isAnimated: boolean): Mount {
    const mount = this.mounts.get(node) ?? {
      modelFromNode: node.matrixWorld.clone(),
      parentFromModel: node.parent?.matrixWorld.clone().invert() ?? new Matrix4(),
      parts: [],
      isAnimated,
    };
    this.mounts.set(node, mount);
    return mount;
  }
}

function hingeMotion(part: PartInfo, travel: number): Matrix4 {
  const axis = new Vector3(...part.hinge_axis_model);
  if (part.motion === "translation") return new Matrix4().makeTranslation(axis.multiplyScalar(travel));
  const point = new Vector3(...part.hinge_point_model);
  const turn = new Matrix4().makeRotationAxis(axis, travel);
  return turn.setPosition(point.clone().sub(point.applyMatrix4(turn)));
}

/** Plays only the tracks of `nodes`: a clip may also hold keys for other parts. */
function clipPlayer(root: Object3D, clip: AnimationClip, nodes: unknown[]): (share: number) => void {
  const tracks = clip.tracks.filter(({ name }) =>
    nodes.includes(PropertyBinding.findNode(root, PropertyBinding.parseTrackName(name).nodeName)),
  );
  const mixer = new AnimationMixer(root);
  const action = mixer.clipAction(new AnimationClip(clip.name, clip.duration, tracks)).play();
  action.paused = true;
  return (share) => {
    action.time = share * clip.duration;
    mixer.update(0);
  };
}

function hasAncestorAmong(node: Object3D, others: Object3D[]): boolean {
  return node.parent !== null && (others.includes(node.parent) || hasAncestorAmong(node.parent, others));
}
