// Describes elements, and changes the page to match. Elements stay in place between drawings,
// so that they can slide, and so that a click survives the drawing that its pointer caused.

const SVG = "http://www.w3.org/2000/svg";

/** Strings become text nodes, never markup. Function attributes become properties. */
export function h(name, attributes, ...children) {
  return {
    name,
    attributes,
    children: children.flat(Infinity).filter((child) => child || child === 0),
  };
}

export function patch(parent, children) {
  children.forEach((child, index) => {
    const name = child.name ?? "#text";
    let node = parent.childNodes[index];
    if (node?.nodeName.toLowerCase() !== name) {
      const fresh = create(name, parent);
      node ? node.replaceWith(fresh) : parent.append(fresh);
      node = fresh;
    }
    if (node.description === child) return;
    child.name ? update(node, child) : (node.data = child);
    node.description = child;
  });
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
}

function create(name, parent) {
  if (name === "#text") return document.createTextNode("");
  const drawn = name === "svg" || parent.namespaceURI === SVG;
  return drawn ? document.createElementNS(SVG, name) : document.createElement(name);
}

function update(element, { attributes, children }) {
  const before = element.description?.attributes ?? {};
  // Children first: a select box takes its value only once it has its options.
  patch(element, children);
  for (const key in { ...before, ...attributes }) {
    const value = attributes[key];
    if (key === "value" || typeof (value ?? before[key]) === "function") element[key] = value;
    else if (value === before[key]) continue;
    else if (value === undefined) element.removeAttribute(key);
    else element.setAttribute(key, value);
  }
}
