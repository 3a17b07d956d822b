import type { Material } from "three";
import type { GLTFLoaderPlugin, GLTFParser } from "three/addons/loaders/GLTFLoader.js";

const EXTENSION = "KHR_materials_pbrSpecularGlossiness";
/** So high that the specular colour is itself the reflectance seen head-on, as the old extension defines it. */
const INDEX_OF_REFRACTION = 1000;

/** Rewrites specular-glossiness materials, which three.js no longer reads, as their equals that it does. */
export function specularGlossiness({ json }: GLTFParser): GLTFLoaderPlugin {
  for (const material of json.materials ?? []) {
    const old = material.extensions?.[EXTENSION];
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
  return { name: EXTENSION };
}

/** Glossiness is in the specular texture's alpha. A material's clone loses this, so it comes last. */
export function readGlossiness(material: Material): void {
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
