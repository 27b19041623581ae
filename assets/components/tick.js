// Asks for one more rerun of its fragment, shortly after each time that it is drawn.

export default function ({ parentElement, data, setTriggerValue }) {
  clearTimeout(parentElement.tick);
  const ask = () => parentElement.isConnected && setTriggerValue("tick", data.drawn);
  parentElement.tick = setTimeout(ask, data.milliseconds);
}
