import {
  type AnimationClip,
  type Material,
  Mesh,
  MeshPhysicalMaterial,
  type Object3D,
  SkinnedMesh,
  type WebGLRenderer,
} from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { GLTFLoader, type GLTFLoaderPlugin, type GLTFParser } from "three/addons/loaders/GLTFLoader.js";
import type { KTX2Loader } from "three/addons/loaders/KTX2Loader.js";
import type { ModelInfo } from "../protocol.generated";
import { splitOpaqueFromBlended } from "./transparency";

export interface Model {
  /** Its children are in the file's world axes and units. */
  root: Object3D;
  /** By the file's node index. */
  nodes: Object3D[];
  clips: AnimationClip[];
  /** The meshes that are not hidden. */
  meshes: Mesh[];
}

const draco = new DRACOLoader().setDecoderPath("./");
let ktx2: KTX2Loader | undefined;

export async function loadModel(info: ModelInfo, renderer: WebGLRenderer): Promise<Model> {
  const loader = new GLTFLoader()
    .setDRACOLoader(draco)
    .setMeshoptDecoder(MeshoptDecoder)
    .register(mainSceneOnly)
    .register(specularGlossiness)
    .register((parser) => transcoderIfNeeded(parser, renderer));
  const gltf = await loader.loadAsync(info.url);
  const nodes: Object3D[] = await gltf.parser.getDependencies("node");
  const hidden = new Set(info.hidden_nodes.map((index) => nodes[index]));
  const isNode = new Set(nodes);
  const meshes: Mesh[] = [];
  gltf.scene.traverse((object) => {
    // The primitives of a mesh are children of its node. Layers, unlike `visible`, do not hide child nodes.
    if (hidden.has(isNode.has(object) ? object : (object.parent ?? object))) object.layers.disableAll();
    else if (object instanceof Mesh) meshes.push(object);
  });
  for (const mesh of meshes) {
    mesh.castShadow = true;
    mesh.frustumCulled = !(mesh instanceof SkinnedMesh);
    for (const material of [mesh.material].flat()) transmissionToBlending(material);
  }
  splitOpaqueFromBlended(meshes);
  for (const material of meshes.flatMap((mesh) => mesh.material)) readGlossiness(material);
  return { root: gltf.scene, nodes, clips: gltf.animations, meshes };
}

/** Drops the author's lights, cameras and other scenes, for which the loader would copy nodes. */
function mainSceneOnly({ json }: GLTFParser): GLTFLoaderPlugin {
  if (json.scenes?.length) json.scenes = [json.scenes[json.scene ?? 0]];
  else {
    const children = new Set(json.nodes?.flatMap((node: { children?: number[] }) => node.children ?? []));
    json.scenes = [{ nodes: [...(json.nodes ?? []).keys()].filter((index) => !children.has(index)) }];
  }
  json.scene = 0;
  for (const node of json.nodes ?? []) {
    delete node.camera;
    delete node.extensions?.KHR_lights_punctual;
  }
  return { name: "main_scene_only" };
}

/** The transcoder for KTX2 textures is half a megabyte, and few files need it. */
function transcoderIfNeeded({ json, options }: GLTFParser, renderer: WebGLRenderer): GLTFLoaderPlugin {
  const beforeRoot = async () => {
    if (!json.textures?.some((texture: { extensions?: object }) => "KHR_texture_basisu" in (texture.extensions ?? {})))
      return;
    const { KTX2Loader } = await import("three/addons/loaders/KTX2Loader.js");
    ktx2 ??= new KTX2Loader().setTranscoderPath("./").detectSupport(renderer);
    options.ktx2Loader = ktx2;
  };
  return { name: "transcoder_if_needed", beforeRoot };
}

/** Transmission would draw the whole world twice, so glass is alpha-blended instead. */
function transmissionToBlending(material: Material): void {
  if (material instanceof MeshPhysicalMaterial && material.transmission > 0) {
    material.opacity *= 1 - 0.7 * material.transmission;
    material.transparent = true;
    material.depthWrite = false;
    material.transmission = 0;
  }
}

const SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness";
/** So high that the specular colour is itself the reflectance seen head-on, as the old extension defines it. */
const INDEX_OF_REFRACTION = 1000;

/** Converts specular-glossiness materials, which three.js no longer reads, to equivalent metallic-roughness ones. */
function specularGlossiness({ json }: GLTFParser): GLTFLoaderPlugin {
  for (const material of json.materials ?? []) {
    const old = material.extensions?.[SPECULAR_GLOSSINESS];
    if (!old) continue;
    const { specularFactor = [1, 1, 1], glossinessFactor = 1, specularGlossinessTexture } = old;
    material.pbrMetallicRoughness = {
      baseColorFactor: old.diffuseFactor,
      baseColorTexture: old.diffuseTexture,
      metallicFactor: 0,
      roughnessFactor: 1 - glossinessFactor,
    };
    material.extensions.KHR_materials_ior = { ior: INDEX_OF_REFRACTION };
    material.extensions.KHR_materials_specular = {
      specularColorFactor: specularFactor,
      specularColorTexture: specularGlossinessTexture,
    };
    material.extras = { isGlossy: true };
  }
  json.extensionsUsed = [...(json.extensionsUsed ?? []), "KHR_materials_ior", "KHR_materials_specular"];
  return { name: SPECULAR_GLOSSINESS };
}

/** Reads glossiness from the specular texture's alpha. Cloning a material loses this patch, so apply it last. */
function readGlossiness(material: Material): void {
  if (!material.userData.isGlossy) return;
  material.onBeforeCompile = (shader) => {
    shader.fragmentShader = shader.fragmentShader.replace(
      "#include <roughnessmap_fragment>",
      `float roughnessFactor = roughness;
      #ifdef USE_SPECULAR_COLORMAP
        roughnessFactor = 1.0 - (1.0 - roughness) * texture2D(specularColorMap, vSpecularColorMapUv).a;
      #endif`,
    );
  };
}
