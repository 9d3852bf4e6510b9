// A small bot that keeps sets and high cards, and saves its best card for the last trick.
//
//     chicago tournament 'program(command="node examples/bot.js")' basic

const readline = require("node:readline");

const rank = (card) => "23456789TJQKA".indexOf(card[0]);

function choose({ phase, hand, moves }) {
  if (phase !== "discard") return moves[0]; // passes, and plays its lowest legal card
  const alone = (card) => hand.filter((other) => rank(other) === rank(card)).length === 1;
  const weak = hand.filter((card) => alone(card) && rank(card) < rank("K"));
  return weak.length ? `discard ${weak.join(" ")}` : "keep";
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  // This lets one process play every game. A bot that remembers anything must leave it out.
  if (message.type === "hello") console.log(JSON.stringify({ memory: false }));
  if (message.type === "act") console.log(choose(message.view));
});
