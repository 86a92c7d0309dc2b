// Matching a filter by words, in any order, whatever their case, accents and punctuation.
const TITLE_WORD = 0, NAME = 1, OTHER_TEXT = 2, NO_MATCH = 3; // how well a game matches, best first
const PLAIN_LETTERS = { "\u00df": "ss", "\u00e6": "ae", "\u00f8": "o", "\u0111": "d", "\u0131": "i", "\u0142": "l", "\u0153": "oe" };
const PUNCTUATION = /[^\p{L}\p{N}\s]+/gu;

function fold(text) {
  const bare = text.replace(/['\u2018\u2019\u02bc\u00b4\u00ae\u2122]/g, "").normalize("NFKD").replace(/\p{M}/gu, "");
  return bare.toLowerCase().replace(/[^ -~]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
}
const spaced = (text) => text.replace(PUNCTUATION, " ").replace(/\s+/g, " ").trim();

// A text in each spelling that a term may be part of: "Spider-Man" is found by "spider man" and by "spiderman".
const spellingsByText = new Map();
function spellings(text) {
  if (!spellingsByText.has(text)) {
    const folded = fold(text);
    spellingsByText.set(text, ` ${spaced(folded)}\n ${folded.replace(PUNCTUATION, "")}\n ${folded}`);
  }
  return spellingsByText.get(text);
}

// An id such as frame.unity_text_input stays one term. Punctuation counts only if there is nothing else.
function searchTerms(filter) {
  const typed = fold(filter).split(/\s+/).filter(Boolean);
  const words = typed.map(spaced).filter(Boolean);
  return words.length ? words : typed;
}
const holdsAll = (terms, texts) => terms.every((term) => texts.some((text) => spellings(text).includes(term)));

function matchLevel(terms, game, otherTexts = []) {
  if (terms.every((term) => spellings(game.title).includes(` ${term}`))) return TITLE_WORD;
  if (holdsAll(terms, [game.title, game.package])) return NAME;
  if (holdsAll(terms, [game.title, game.package, ...otherTexts])) return OTHER_TEXT;
  return NO_MATCH;
}
