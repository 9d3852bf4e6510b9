"use strict";
// The pieces that every page is built from.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const SUITS = { c: ["♣", "clubs"], d: ["♦", "diamonds"], h: ["♥", "hearts"], s: ["♠", "spades"] };
const RANKS = { T: "10", J: "jack", Q: "queen", K: "king", A: "ace" };

// Children that are strings become text, never markup.
function element(tag, classes, ...children) {
  const node = document.createElement(tag);
  if (classes) node.className = classes;
  node.append(...children.filter(Boolean));
  return node;
}

function drawing(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// A long name breaks between its parts rather than inside a word.
const breakable = (name) => name.split(/(?<=[(=/:_])/).flatMap((part) => [part, element("wbr")]);

const rankOf = (card) => card[0].replace("T", "10");
const symbolOf = (card) => `${SUITS[card[1]][0]}\ufe0e`;
const inkOf = (card) => ("dh".includes(card[1]) ? "red" : "");

// Without a card it shows a back. A small one shows its large index in place of its design.
function cardPicture(card, tag = "span") {
  const design = drawing("use", { href: `#card-${card ?? "back"}` });
  const node = element(
    tag,
    "card",
    drawing("svg", { viewBox: "-125 -175 250 350", "aria-hidden": true }, design),
    card && element("span", `index ${inkOf(card)}`, rankOf(card), element("br"), symbolOf(card)),
  );
  const name = card ? `${RANKS[card[0]] ?? card[0]} of ${SUITS[card[1]][1]}` : "a hidden card";
  node.setAttribute("aria-label", name);
  if (tag === "span") node.setAttribute("role", "img");
  if (card) node.dataset.card = card;
  return node;
}

const chip = (card) => element("span", `chip ${inkOf(card)}`, rankOf(card) + symbolOf(card));
const chips = (cards) => cards.flatMap((card) => [chip(card), " "]);
// A sentence comes as words and cards by turns.
const sentence = (pieces) => pieces.map((piece, index) => (index % 2 ? chip(piece) : piece));
const cardsIn = (pieces) => pieces.filter((_, index) => index % 2);
// Why an agent prefers its move, if it says.
const reasons = ({ why }) =>
  why?.length && element("p", "why", ...why.flatMap((pieces) => [...sentence(pieces), " "]));
const signed = (points) => (points < 0 ? `−${-points}` : `+${points}`);

function showListedCards() {
  for (const cell of document.querySelectorAll("[data-cards]")) {
    cell.replaceChildren(...chips(cell.dataset.cards.split(" ")));
  }
}
showListedCards();
