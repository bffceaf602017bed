// Improves every cell from its neighbours until nothing changes.
const rows = require("fs").readFileSync(0, "utf8").split(/\s+/).filter(Boolean);

function fewestSteps(maze) {
  const steps = maze.map(() => Array(10).fill(Infinity));
  const at = (row, column) => steps[row]?.[column] ?? Infinity;
  steps[0][1] = 0;
  for (let changed = true; changed; ) {
    changed = false;
    for (let r = 0; r < 10; r++) {
      for (let c = 0; c < 10; c++) {
        const best = 1 + Math.min(at(r - 1, c), at(r + 1, c), at(r, c - 1), at(r, c + 1));
        if (maze[r][c] === "." && best < steps[r][c]) {
          steps[r][c] = best;
          changed = true;
        }
      }
    }
  }
  return steps[9][8] === Infinity ? -1 : steps[9][8];
}

const answers = [];
for (let first = 0; first < rows.length; first += 10) {
  answers.push(fewestSteps(rows.slice(first, first + 10)));
}
console.log(answers.join("\n"));
