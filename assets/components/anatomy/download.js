// Saves the picture as it stands, sharp enough for a slide.

const [SHARPNESS, MARGIN] = [2.5, 30];

export async function download(svg, background) {
  const { width, height } = svg.viewBox.baseVal;
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(await withFont(svg))}`;
  await image.decode();

  const canvas = document.createElement("canvas");
  Object.assign(canvas, {
    width: SHARPNESS * width + 2 * MARGIN,
    height: SHARPNESS * height + 2 * MARGIN,
  });
  const pen = canvas.getContext("2d");
  pen.fillStyle = background;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(image, MARGIN, MARGIN, SHARPNESS * width, SHARPNESS * height);
  Object.assign(document.createElement("a"), {
    href: canvas.toDataURL(),
    download: "anatomy.png",
  }).click();
}

/** An image cannot use the page's font, and the labels were measured in it, so it goes inside. */
async function withFont(svg) {
  const copy = svg.cloneNode(true);
  const family = svg.getAttribute("font-family").split(",")[0].replaceAll('"', "");
  const faces = [...document.styleSheets]
    // Another site's sheet, as a notebook may have, cannot be read.
    .filter((sheet) => !sheet.href || new URL(sheet.href).origin === location.origin)
    .flatMap((sheet) => [...sheet.cssRules])
    .filter((rule) => rule instanceof CSSFontFaceRule)
    .filter((face) => face.style.getPropertyValue("font-family").replaceAll('"', "") === family);
  const embedded = faces.map(async (face) => {
    const [whole, address] = face.cssText.match(/url\("?([^")]+)"?\)/);
    const response = await fetch(new URL(address, face.parentStyleSheet.href ?? location.href));
    return face.cssText.replace(whole, `url("${await asDataUrl(await response.blob())}")`);
  });
  copy.appendChild(document.createElementNS(svg.namespaceURI, "style")).textContent = (
    await Promise.all(embedded)
  ).join("");
  return new XMLSerializer().serializeToString(copy);
}

const asDataUrl = (blob) =>
  new Promise((resolve) =>
    Object.assign(new FileReader(), {
      onload: ({ target }) => resolve(target.result),
    }).readAsDataURL(blob),
  );
