import { type AnimationClip, type Interpolant, Matrix4, Mesh, type Object3D, PropertyBinding, Vector3 } from "three";
import type { PartInfo } from "../protocol.generated";
import type { Model } from "./load";

const AT_REST = 1e-3;

/** A node that hinges move, with its transforms as loaded. */
interface HingedNode {
  modelFromNode: Matrix4;
  parentFromModel: Matrix4;
  /** Indices of the parts that move it. */
  parts: number[];
  /** Whether a clip moves it too. */
  isAnimated: boolean;
}

/** One animated property of one object. */
interface ClipTrack {
  target: Object3D;
  isMorph: boolean;
  /** Back to the loaded pose. */
  reset(): void;
  play(fraction: number): void;
}

/** Poses a model's parts. Construct it while the model is still in its loaded pose. */
export class Poser {
  private readonly hinged = new Map<Object3D, HingedNode>();
  /** By the index of the part that plays them. */
  private readonly tracks = new Map<number, ClipTrack[]>();

  constructor(
    model: Model,
    private readonly parts: PartInfo[],
  ) {
    const nodesOf = (part: PartInfo) => part.nodes.flatMap((index) => model.nodes[index] ?? []);
    model.root.updateMatrixWorld(true);
    parts.forEach((part, k) => {
      const clip = part.motion === "clip" ? model.clips[part.clip ?? -1] : undefined;
      if (clip) this.tracks.set(k, clipTracks(model, clip, nodesOf(part)));
    });
    const animated = new Set([...this.tracks.values()].flat().flatMap((track) => (track.isMorph ? [] : track.target)));
    parts.forEach((part, k) => {
      const nodes = part.motion === "clip" ? [] : nodesOf(part);
      for (const node of nodes.filter((node) => !hasAncestorAmong(node, nodes))) {
        this.hingedNode(node, animated.has(node)).parts.push(k);
      }
    });
  }

  /**
   * One value for each part: radians, metres or a fraction of a clip. A clip overrides a hinge on the same node, unless
   * that hinge is held by hand. A clip that no control plays leaves its nodes alone while it is at rest.
   * `mountMotions` move the hinges themselves, in the model's axes, by the part's index.
   */
  pose(values: readonly number[], isHeld = (_part: PartInfo) => false, mountMotions?: Map<number, Matrix4>): void {
    for (const tracks of this.tracks.values()) for (const track of tracks) track.reset();
    for (const [k, tracks] of this.tracks) {
      const [part, value] = [this.parts[k], values[k] ?? 0];
      if (part?.kind === "other" && Math.abs(value - part.rest_si) < AT_REST) continue;
      for (const track of tracks) track.play(value);
    }
    const motions = this.parts.map((part, k) => hingeMotion(part, (values[k] ?? part.rest_si) - part.rest_si));
    for (const [k, motion] of mountMotions ?? []) motions[k]?.premultiply(motion);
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

/** Only the tracks of `nodes`: a clip may also hold keys for other parts. */
function clipTracks(model: Model, clip: AnimationClip, nodes: Object3D[]): ClipTrack[] {
  return clip.tracks.flatMap((track): ClipTrack[] => {
    const { nodeName, propertyName } = PropertyBinding.parseTrackName(track.name);
    const target = PropertyBinding.findNode(model.root, nodeName) as Object3D | null;
    // The primitives of a mesh are children of its node, and each has its own morph weights.
    const node = target && model.nodes.includes(target) ? target : target?.parent;
    if (!target || !node || !nodes.includes(node)) return [];
    const interpolant = (track as unknown as { createInterpolant(): Interpolant }).createInterpolant();
    const sample = (fraction: number) => Array.from(interpolant.evaluate(fraction * clip.duration));
    if (propertyName === "position" || propertyName === "quaternion" || propertyName === "scale") {
      const property = target[propertyName];
      const saved = [...property.toArray()];
      const reset = () => property.fromArray(saved);
      return [{ target, isMorph: false, reset, play: (fraction) => property.fromArray(sample(fraction)) }];
    }
    const weights = target instanceof Mesh ? target.morphTargetInfluences : undefined;
    if (!weights) return [];
    const saved = [...weights];
    // Each clip adds its change from the saved weights, so that several can share a mesh.
    const play = (fraction: number) => {
      for (const [n, weight] of sample(fraction).entries()) weights[n] = (weights[n] ?? 0) + weight - (saved[n] ?? 0);
    };
    return [{ target, isMorph: true, reset: () => Object.assign(weights, saved), play }];
  });
}

function hasAncestorAmong(node: Object3D, others: Object3D[]): boolean {
  return node.parent !== null && (others.includes(node.parent) || hasAncestorAmong(node.parent, others));
}
