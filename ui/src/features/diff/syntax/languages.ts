import type { LanguageInput } from "shiki/core";
import { nameOf } from "../model/files";

/** By Shiki's name: the extensions and file names, and the grammar, which is read when first needed. */
const LANGUAGES: Record<string, [endings: string, grammar: LanguageInput]> = {
  astro: ["astro", () => import("shiki/langs/astro.mjs")],
  c: ["c", () => import("shiki/langs/c.mjs")],
  clojure: ["clj cljs cljc edn", () => import("shiki/langs/clojure.mjs")],
  cmake: ["cmake cmakelists.txt", () => import("shiki/langs/cmake.mjs")],
  cpp: ["cc cpp cxx h hh hpp", () => import("shiki/langs/cpp.mjs")],
  csharp: ["cs", () => import("shiki/langs/csharp.mjs")],
  css: ["css", () => import("shiki/langs/css.mjs")],
  dart: ["dart", () => import("shiki/langs/dart.mjs")],
  diff: ["diff patch", () => import("shiki/langs/diff.mjs")],
  docker: ["dockerfile containerfile", () => import("shiki/langs/docker.mjs")],
  elixir: ["ex exs", () => import("shiki/langs/elixir.mjs")],
  erlang: ["erl hrl", () => import("shiki/langs/erlang.mjs")],
  go: ["go", () => import("shiki/langs/go.mjs")],
  graphql: ["graphql gql", () => import("shiki/langs/graphql.mjs")],
  groovy: ["groovy gradle", () => import("shiki/langs/groovy.mjs")],
  haskell: ["hs", () => import("shiki/langs/haskell.mjs")],
  hcl: ["hcl tf tfvars", () => import("shiki/langs/hcl.mjs")],
  html: ["html htm", () => import("shiki/langs/html.mjs")],
  ini: ["ini cfg conf env properties editorconfig", () => import("shiki/langs/ini.mjs")],
  java: ["java", () => import("shiki/langs/java.mjs")],
  jsonc: ["json jsonc jsonl json5", () => import("shiki/langs/jsonc.mjs")],
  julia: ["jl", () => import("shiki/langs/julia.mjs")],
  kotlin: ["kt kts", () => import("shiki/langs/kotlin.mjs")],
  lua: ["lua", () => import("shiki/langs/lua.mjs")],
  make: ["mk makefile", () => import("shiki/langs/make.mjs")],
  markdown: ["md mdx markdown", () => import("shiki/langs/markdown.mjs")],
  nix: ["nix", () => import("shiki/langs/nix.mjs")],
  "objective-c": ["m mm", () => import("shiki/langs/objective-c.mjs")],
  ocaml: ["ml mli", () => import("shiki/langs/ocaml.mjs")],
  perl: ["pl pm", () => import("shiki/langs/perl.mjs")],
  php: ["php", () => import("shiki/langs/php.mjs")],
  powershell: ["ps1 psm1", () => import("shiki/langs/powershell.mjs")],
  proto: ["proto", () => import("shiki/langs/proto.mjs")],
  python: ["py pyi bzl", () => import("shiki/langs/python.mjs")],
  r: ["r", () => import("shiki/langs/r.mjs")],
  ruby: ["rb rake gemfile gemspec rakefile", () => import("shiki/langs/ruby.mjs")],
  rust: ["rs", () => import("shiki/langs/rust.mjs")],
  scala: ["scala sbt", () => import("shiki/langs/scala.mjs")],
  scss: ["scss less", () => import("shiki/langs/scss.mjs")],
  shellscript: ["sh bash zsh", () => import("shiki/langs/shellscript.mjs")],
  sql: ["sql", () => import("shiki/langs/sql.mjs")],
  svelte: ["svelte", () => import("shiki/langs/svelte.mjs")],
  swift: ["swift", () => import("shiki/langs/swift.mjs")],
  toml: ["toml cargo.lock", () => import("shiki/langs/toml.mjs")],
  tsx: ["tsx js jsx mjs cjs", () => import("shiki/langs/tsx.mjs")],
  typescript: ["ts mts cts", () => import("shiki/langs/typescript.mjs")],
  vue: ["vue", () => import("shiki/langs/vue.mjs")],
  xml: ["xml svg plist csproj", () => import("shiki/langs/xml.mjs")],
  yaml: ["yaml yml", () => import("shiki/langs/yaml.mjs")],
  zig: ["zig", () => import("shiki/langs/zig.mjs")],
};

const BY_ENDING = new Map(
  Object.entries(LANGUAGES).flatMap(([name, [endings, grammar]]) =>
    endings.split(" ").map((ending) => [ending, { name, grammar }] as const),
  ),
);

export function languageOf(path: string) {
  const name = nameOf(path).toLowerCase();
  return BY_ENDING.get(name) ?? BY_ENDING.get(name.slice(name.lastIndexOf(".") + 1));
}
