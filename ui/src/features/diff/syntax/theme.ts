import type { ThemeRegistration } from "shiki/core";
import type { Kind } from "./protocol";

const SCOPES: Record<Kind | "plain", string> = {
  keyword: `keyword, storage, variable.language, keyword.operator.new, keyword.operator.expression,
    keyword.operator.word, keyword.operator.logical.python, entity.name.tag, markup.heading,
    punctuation.definition.template-expression`,
  string: "string, markup.inline.raw, markup.underline.link, markup.inserted",
  comment: "comment, string.quoted.docstring, markup.quote",
  function: "entity.name.function, support.function, meta.function-call.generic, entity.name.command",
  type: "entity.name.type, entity.name.class, entity.other.inherited-class, support.type, support.class",
  constant: "constant.numeric, constant.language, constant.character, support.constant, keyword.other.unit",
  property: `support.type.property-name, entity.other.attribute-name, entity.name.tag.yaml,
    entity.name.section, variable.other.key`,
  plain: "keyword.operator, meta.template.expression, meta.embedded, storage.modifier.import",
};

/**
 * A theme whose "colours" are the names of token kinds. CSS gives each kind its real colour, for light and for
 * dark.
 */
export const THEME: ThemeRegistration = {
  name: "kinds",
  fg: "plain",
  bg: "plain",
  settings: Object.entries(SCOPES).map(([kind, scopes]) => ({
    scope: scopes.split(/,\s*/),
    settings: { foreground: kind },
  })),
};
