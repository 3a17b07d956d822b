import { AnimationClip, AnimationMixer, Matrix4, type Object3D, PropertyBinding, Vector3 } from "three";
import type { PartInfo } from "../protocol.generated";
import type { Model } from "./load";

/** A node that hinges move, with its transforms as loaded. */
interface HingedNode {
  modelFromNode: Matrix4;
  parentFromModel: Matrix4;
  /** Indices of the parts that move it. */
  parts: number[];
  /** Whether a clip moves it too. */
  isAnimated: boolean;
}

/** Poses a model's parts. Construct it while the model is still in its loaded pose. */
export class Poser {
  private readonly hinged = new Map<Object3D, HingedNode>();
  private readonly clipPlayers = new Map<number, (fraction: number) => void>();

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
        this.hingedNode(node, animated.has(node)).parts.push(k);
      }
    });
  }

  /**
   * One value for each part: radians, metres or a fraction of a clip. A clip overrides a hinge on the same node, unless
   * that hinge is held by hand.
   */
  pose(values: readonly number[], isHeld = (_part: PartInfo) => false): void {
    for (const [k, play] of this.clipPlayers) play(values[k] ?? 0);
    const motions = this.parts.map((part, k) => hingeMotion(part, (values[k] ?? part.rest_si) - part.rest_si));
    const held = this.parts.map(isHeld);
    // The motion is taken into the parent's loaded frame, so the node follows whatever the parent does now.
    for (const [node, hingedNode] of this.hinged) {
      // Under an unevenly scaled parent the matrix has shear, which only it can hold.
      node.matrixAutoUpdate = hingedNode.isAnimated && !hingedNode.parts.some((k) => held[k]);
      if (node.matrixAutoUpdate) continue;
      node.matrix.copy(hingedNode.parentFromModel);
      for (const motion of hingedNode.parts.flatMap((k) => motions[k] ?? [])) node.matrix.multiply(motion);
      node.matrix.multiply(hingedNode.modelFromNode);
      node.matrixWorldNeedsUpdate = true;
    }
  }

  private hingedNode(node: Object3D, isAnimated: boolean): HingedNode {
    const hingedNode = this.hinged.get(node) ?? {
      modelFromNode: node.matrixWorld.clone(),
      parentFromModel: node.parent?.matrixWorld.clone().invert() ?? new Matrix4(),
      parts: [],
      isAnimated,
    };
    this.hinged.set(node, hingedNode);
    return hingedNode;
  }
}

function hingeMotion(part: PartInfo, travel: number): Matrix4 {
  const axis = new Vector3(...part.hinge_axis_model);
  if (part.motion === "translation") return new Matrix4().makeTranslation(axis.multiplyScalar(travel));
  const point = new Vector3(...part.hinge_point_model);
  const rotation = new Matrix4().makeRotationAxis(axis, travel);
  return rotation.setPosition(point.clone().sub(point.applyMatrix4(rotation)));
}

/** Plays only the tracks of `nodes`: a clip may also hold keys for other parts. */
function clipPlayer(root: Object3D, clip: AnimationClip, nodes: unknown[]): (fraction: number) => void {
  const tracks = clip.tracks.filter(({ name }) =>
    nodes.includes(PropertyBinding.findNode(root, PropertyBinding.parseTrackName(name).nodeName)),
  );
  const mixer = new AnimationMixer(root);
  const action = mixer.clipAction(new AnimationClip(clip.name, clip.duration, tracks)).play();
  action.paused = true;
  return (fraction) => {
    action.time = fraction * clip.duration;
    mixer.update(0);
  };
}

function hasAncestorAmong(node: Object3D, others: Object3D[]): boolean {
  return node.parent !== null && (others.includes(node.parent) || hasAncestorAmong(node.parent, others));
}
