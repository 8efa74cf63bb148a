// Places boxes {x, y, width, fixed} so that joined ones lie near each other and none overlap. Nothing is random.
export const HEIGHT = 28;
const GOLDEN_ANGLE = 2.39996;
const ROUNDS = 220;

export function placeNear(box, anchor, index) {
  const reach = 150 + 3 * index;
  box.x = anchor.x + 1.4 * reach * Math.cos(index * GOLDEN_ANGLE);
  box.y = anchor.y + reach * Math.sin(index * GOLDEN_ANGLE);
}

export function settle(boxes, edges) {
  for (let round = 0; round < ROUNDS; round++) {
    const heat = Math.max(0, 1 - round / (ROUNDS - 40)); // the last rounds only part what overlaps
    for (const { from, to } of edges) {
      const [dx, dy] = [to.x - from.x, to.y - from.y];
      const length = Math.hypot(dx / 1.4, dy) || 1;
      push(from, to, dx, dy, (0.12 * heat * (135 - length)) / length);
    }
    boxes.forEach((a, index) => {
      for (const b of boxes.slice(index + 1)) {
        const [dx, dy] = [b.x - a.x || 0.1, b.y - a.y || 0.1];
        push(a, b, dx, dy, (160 * heat) / (dx * dx + dy * dy + 400));
        const overX = (a.width + b.width) / 2 + 14 - Math.abs(dx);
        const overY = HEIGHT + 12 - Math.abs(dy);
        if (overX <= 0 || overY <= 0) continue;
        if (overX < overY) push(a, b, Math.sign(dx) * overX, 0, 0.5);
        else push(a, b, 0, Math.sign(dy) * overY, 0.5);
      }
    });
  }
}

function push(a, b, dx, dy, strength) {
  for (const [box, sign] of [[a, -1], [b, 1]]) {
    if (box.fixed) continue;
    box.x += sign * dx * strength;
    box.y += sign * dy * strength;
  }
}

// Where the line from a box's middle towards another box leaves it.
export function rim(box, other) {
  const [dx, dy] = [other.x - box.x, other.y - box.y];
  const share = Math.min(box.width / 2 / Math.abs(dx), HEIGHT / 2 / Math.abs(dy), 1);
  return { x: box.x + dx * share, y: box.y + dy * share };
}
