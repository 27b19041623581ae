// Scrolls to the top when `data.view` changes, so that a view opened from far down is seen to open.

let shown;

export default function ({ parentElement, data }) {
  if (data.view !== shown) parentElement.closest('[data-testid="stMain"]')?.scrollTo(0, 0);
  shown = data.view;
}
