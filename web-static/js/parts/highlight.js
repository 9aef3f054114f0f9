/** Splits OpenCL C or CUDA C++ into lines of classified pieces, for colouring. */

/** @typedef {{text: string, kind?: string}} Piece */

const LONGEST_COLOURED = 500000;

const KEYWORDS = "break case const continue default do else enum extern for goto if inline " +
  "restrict return sizeof static struct switch typedef union volatile while " +
  "auto class constexpr namespace operator template typename using " +
  "__(?:global|device|host|shared|constant|restrict|forceinline)__ " +
  "(?:__)?(?:kernel|global|local|constant|private|read_only|write_only|read_write)";
const TYPES = "void bool signed unsigned size_t sampler_t event_t image[123]d\\w*_t " +
  "(?:u?(?:char|short|int|long)|half|float|double)(?:2|3|4|8|16)?";

/** @param {string} words */
function anyOf(words) {
  return new RegExp(`\\b(?:${words.replaceAll(" ", "|")})\\b`);
}

// A comment or string may stay unclosed, so that no text makes the search go back.
const PATTERNS = Object.entries({
  comment: /\/\/.*|\/\*[^]*?(?:\*\/|$)/,
  string: /"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?/,
  directive: /#\w+/,
  number: /\b\d[\w.]*/,
  keyword: anyOf(KEYWORDS),
  type: anyOf(TYPES),
});
const TOKEN = new RegExp(PATTERNS.map(([, pattern]) => `(${pattern.source})`).join("|"), "g");

/**
 * @param {string} source
 * @returns {Generator<Piece>}
 */
function* pieces(source) {
  let end = 0;
  for (const match of source.slice(0, LONGEST_COLOURED).matchAll(TOKEN)) {
    yield { text: source.slice(end, match.index) };
    yield { text: match[0], kind: PATTERNS[match.slice(1).findIndex(Boolean)][0] };
    end = (match.index ?? 0) + match[0].length;
  }
  yield { text: source.slice(end) };
}

/** @param {string} source */
export function highlight(source) {
  /** @type {Piece[][]} */
  const lines = [[]];
  for (const { text, kind } of pieces(source.trimEnd())) {
    text.split(/\r?\n/).forEach((part, index) => {
      if (index > 0) {
        lines.push([]);
      }
      lines[lines.length - 1].push({ text: part, kind });
    });
  }
  return lines;
}
