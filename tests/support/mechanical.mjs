// A change with a rename, a move, a reformatting, and a little that is none of those.

const caller = (name, call) => `from store import ${call}\n\n\ndef ${name}(key):\n    return ${call}(key)\n`;
const TOTAL = `def total(items):
    result = 0
    for item in items:
        result += item.price
    return result
`;
const KEPT = "def kept():\n    return 0\n";

export const BEFORE = {
  "a.py": caller("a", "load"),
  "b.py": caller("b", "load"),
  "c.py": caller("c", "load"),
  "missed.py": caller("missed", "load"),
  "store.py": "def load(key):\n    return key\n",
  "cart.py": `${KEPT}\n\n${TOTAL}`,
  "style.py": "sizes=[1,2]\n",
};

/** The rename has six hunks. The seventh, in c.py, also adds one. */
export const AFTER = {
  "a.py": caller("a", "fetch"),
  "b.py": caller("b", "fetch"),
  "c.py": caller("c", "fetch").replace("fetch(key)", "fetch(key) + 1"),
  "store.py": "def fetch(key):\n    return key\n",
  "cart.py": KEPT,
  "prices.py": `import decimal\n${TOTAL}`,
  "style.py": "sizes = [1, 2]\n",
};
