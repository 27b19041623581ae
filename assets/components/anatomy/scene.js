// The data from textcnn/charts/anatomy/picture.py, unpacked, with the few sums that the picture shows.

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const largest = (values) =>
  values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
export const range = (count, first = 0) => Array.from({ length: count }, (_, at) => first + at);
export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

function unpack(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return new Float32Array(bytes.buffer);
}

/** anatomy.css puts the page's colours on an unseen element, where the browser works them out. */
export function readTheme(root, colours) {
  const style = getComputedStyle(root, "::before");
  return {
    ...colours,
    text: style.color,
    background: style.backgroundColor,
    wash: style.borderTopColor,
    line: style.borderBottomColor,
    accent: style.outlineColor,
    font: style.fontFamily,
  };
}

export function readScene(data) {
  const { dim, channels, banks, words } = data;
  const [vectors, pooled, zeros] = [
    unpack(data.vectors),
    unpack(data.pooled),
    new Float32Array(dim),
  ];
  const bankOf = (number) => banks[Math.floor((number * banks.length) / pooled.length)];
  const isPadding = (position) => position < 0 || position >= words.length;
  const filters = data.filters.map((filter) => {
    const [bank, weights] = [bankOf(filter.number), unpack(filter.weights)];
    const slots = range(bank.width).map((slot) => weights.subarray(slot * dim, (slot + 1) * dim));
    return { ...filter, bank, slots, map: unpack(filter.map), winner: data.winners[filter.number] };
  });

  const scene = {
    ...data,
    pooled,
    filters,
    isPadding,
    classes: data.classes.map((each) => ({
      ...each,
      name: data.classNames[each.index],
      logit: data.logits[each.index],
      weights: unpack(each.weights),
    })),
    // Rows are token positions; padding lies before 0 and after the last word.
    firstRow: -Math.max(...banks.map((bank) => bank.margin)),
    endRow: Math.max(...banks.map((bank) => bank.windows - 1 - bank.margin + bank.width)),
    largest: {
      vector: largest(vectors),
      weight: largest(filters.flatMap((filter) => filter.slots.map(largest))),
      activation: largest([largest(pooled), ...filters.map((filter) => largest(filter.map))]),
    },

    /** Whether the page around the picture answers this event. */
    can: (event) => data.events.includes(event),
    /** Whether one window alone gives the filter's number, and that is not zero. */
    hasWinner: (number) => data.pooling === "max" && pooled[number] !== 0,
    filter: (number) => filters.find((filter) => filter.number === number),
    say: (name, fields = {}) => data.texts[name].replace(/\{(\w+)\}/g, (_, field) => fields[field]),
    filterName: (number) => scene.say("filter", { number }),
    word: (position) => (isPadding(position) ? data.texts.padding : words[position]),
    vector(position, channel) {
      const start = (data.vectorRows[position] * channels + channel) * dim;
      return isPadding(position) ? zeros : vectors.subarray(start, start + dim);
    },
    /** The token positions under a filter at one of its windows. */
    positions: (number, window) => range(bankOf(number).width, window - bankOf(number).margin),
    phrase: (number, window) =>
      scene
        .positions(number, window)
        .map((at) => (isPadding(at) ? "∅" : words[at]))
        .join(" "),
    /** [slot][dim]. The filter meets each channel, and the results are added. */
    products: (filter, window) =>
      scene.positions(filter.number, window).map((position, slot) => {
        const given = range(channels).map((channel) => scene.vector(position, channel));
        return Array.from(
          filter.slots[slot],
          (weight, at) => weight * sum(given.map((each) => each[at])),
        );
      }),
  };
  scene.explained = scene.classes.find((each) => each.index === data.target);
  return scene;
}
